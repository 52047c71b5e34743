#include "sim/run/result.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tilesim::run {
namespace {

Cycles sum_of_estimates(std::span<const PlannedOp> ops) {
  Cycles sum;
  for (const PlannedOp& op : ops) {
    sum += op.estimate.cycles.total();
  }
  return sum;
}

}  // namespace

Cycles Result::estimated_cycles() const {
  return sum_of_estimates(ops);
}

Cycles Result::estimated_transfer_cycles() const {
  return sum_of_estimates(transfers);
}

Count Result::flops() const {
  Count sum = 0;
  for (const PlannedOp& op : ops) {
    sum = checked_sum(sum, op.flops);
  }
  return checked_product(sum, run.replicas);
}

bool Result::check_passed() const {
  return !checks || std::ranges::all_of(*checks, &OutputCheck::passed);
}

double Result::largest_error() const {
  if (!checks || checks->empty()) {
    return 0;
  }
  return std::ranges::max(*checks, {}, &OutputCheck::error).error;
}

bool Result::overflows() const {
  if (simulation) {
    return !simulation->memory.fits;
  }
  return planned_overflow || (memory_bound && memory_bound->tile_bytes > machine.tile.memory);
}

std::optional<TokenRates> Result::token_rates() const {
  if (!simulation || !run.tokens_per_replica) {
    return std::nullopt;
  }
  const hardware::Profile& profile = simulation->profile;
  const double per_step = std::round(*run.tokens_per_replica * static_cast<double>(run.replicas));
  const Cycles step = std::max(profile.step_cycles, Cycles(1));
  return TokenRates{per_step, per_step / machine.seconds(step),
                    machine.seconds(profile.first_step_cycles)};
}

std::optional<double> Result::samples_per_second() const {
  if (!simulation || !training || !training->samples) {
    return std::nullopt;
  }
  const Cycles step = std::max(simulation->profile.step_cycles, Cycles(1));
  return static_cast<double>(*training->samples) / machine.seconds(step);
}

Gap::Gap(const compiler::Breakdown& simulated, const compiler::Breakdown& estimated) {
  for (Count i = 0; i < activity_count; ++i) {
    by_activity.at(i) = simulated.of(id_at<Activity>(i)) - estimated.of(id_at<Activity>(i));
  }
}

Cycles Gap::total() const {
  return std::accumulate(by_activity.begin(), by_activity.end(), Cycles(0));
}

Activity Gap::largest_cause() const {
  const Cycles* largest = total() >= Cycles(0) ? std::ranges::max_element(by_activity)
                                               : std::ranges::min_element(by_activity);
  return id_at<Activity>(largest - by_activity.data());
}

std::string remedy_of(const PlannedOp& planned, const SimulatedOp& simulated) {
  const Gap gap(simulated.cycles, planned.estimate.cycles);
  return gap.total() > Cycles(0) ? planned.remedies.at(index(gap.largest_cause())) : "";
}

}  // namespace tilesim::run
