#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/jobs.hpp"

namespace tilesim {

/// A step's ops in order, without views, each followed by its slice. L and S are loads and stores,
/// I and O copies from and to the IO tiles, M merged exchanges, and X copies between chips.
inline std::string schedule_of(const std::string& workload, const Strings& overrides = {}) {
  constexpr std::string_view letters = "...LSLSMIOX";
  Strings words;
  for (const ScheduledOp& op : plan_job(job_of(workload, overrides)).schedule) {
    const char letter = letters.at(index(op.kind));
    if (op.kind != TaskKind::View) {
      words.push_back((letter == '.' ? op.name : std::string{letter}) +
                      (op.slice ? std::to_string(*op.slice) : ""));
    }
  }
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace tilesim
