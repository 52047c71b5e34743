#include "sim/run/long_runs.hpp"

#include <tuple>

#include <fmt/core.h>

#include "models/core/wording.hpp"

namespace tilesim::run {
namespace {

/// Adds up the largest totals that a report shows, so that writing it cannot overflow.
void require_totals(const Result& result) {
  std::ignore = result.flops();
  std::ignore = result.estimated_cycles() + result.estimated_transfer_cycles();
  if (result.simulation) {
    std::ignore = result.simulation->profile.all_tiles.total();
  }
}

}  // namespace

Result blaming_steps(const compiler::RunSettings& run, const std::function<Result()>& work) {
  try {
    Result result = work();
    require_totals(result);
    return result;
  } catch (const InputError& error) {
    if (run.micro_batches() == 1 || !error.is_overflow()) {
      throw;
    }
    const bool accumulates = run.micro_batches() > run.steps;
    throw InputError(
        fmt::format("a count of bytes, cycles or operations overflows 64 bits in {} {}",
                    with_commas(run.micro_batches()), accumulates ? "micro-batches" : "steps"),
        fmt::format("lower run.steps{}, or use smaller sizes",
                    accumulates ? " or train.accumulation" : ""));
  }
}

}  // namespace tilesim::run
