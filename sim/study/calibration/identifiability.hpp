#pragma once

#include <array>
#include <optional>

#include "sim/study/calibration/problem.hpp"

namespace tilesim::study {

enum class Finding : std::uint8_t {
  Settled,
  NoEffect,   ///< No measured figure changes with the key.
  Plateau,    ///< A nearby value gives the very same figures.
  TradesOff,  ///< Other keys can make up for a change in it.
  Weak,       ///< Its effect is small beside the errors that remain.
};

inline constexpr auto finding_names =
    std::to_array<std::string_view>({"settled", "no_effect", "plateau", "trades_off", "weak"});

/// How well the measurements determine a fitted key.
struct Identifiability {
  Finding finding{};
  std::optional<double> uncertainty{};  ///< Its standard error as a share of it, if that is finite.
  std::vector<std::size_t> partners{};  ///< The keys that it trades off with.
};

/// How well the measurements determine each key, at the fitted values.
std::vector<Identifiability> identifiability_at(const FitProblem& problem, const KeyValues& fitted);

}  // namespace tilesim::study
