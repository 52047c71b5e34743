#include "sim/run/spread_to_fit.hpp"

#include <cmath>

namespace tilesim::run {
namespace {

/// What a build shows of the chips that overflow. Empty if moving ops could not help.
std::vector<compiler::Crowding> crowdings_in(const Build& build, const input::Job& job,
                                             Count attempt) {
  // Smaller plans may make up much of an overflow, so a chip gives up little at first.
  constexpr double least_kept_at_first = 0.9;
  constexpr double most_kept = 0.98;
  const double least_kept = std::pow(least_kept_at_first, attempt);
  const compiler::Spread& spread = job.workload.schedule.spread;
  const auto memory = static_cast<double>(job.machine.tile.memory.count());
  std::vector<compiler::Crowding> crowdings;
  for (std::size_t chip = 0; spread.may_fit && chip < spread.shares.size(); ++chip) {
    const compiler::ChipShare& share = spread.shares[chip];
    if (chip >= build.allocations.size() || !share.is_divisible || share.fullness == 0) {
      continue;
    }
    const Bytes need =
        std::ranges::max(build.allocations[chip].tiles, {}, &TileUsage::total).total();
    if (need > job.machine.tile.memory) {
      const double kept =
          std::clamp(memory / static_cast<double>(need.count()), least_kept, most_kept);
      crowdings.push_back({share.items, 1 / (share.fullness * kept)});
    }
  }
  return crowdings;
}

std::unique_ptr<const input::Job> placed_again(const input::Job& job,
                                               std::span<const compiler::Crowding> crowdings) {
  auto next = std::make_unique<input::Job>(job);
  compiler::Workload& workload = next->workload;
  std::ranges::copy(crowdings, std::back_inserter(workload.run.place.crowdings));
  compiler::reschedule(workload, next->machine);
  workload.schedule.notes = job.workload.schedule.notes;
  next->machine.chips =
      std::max(next->machine.chips, workload.schedule.chips * workload.run.replicas);
  return next;
}

}  // namespace

std::unique_ptr<const input::Job> spread_to_fit(Build& build, const input::Job& job,
                                                const BuildOptions& options) {
  constexpr Count most_attempts = 8;
  std::vector<compiler::Crowding> crowdings = crowdings_in(build, job, 1);
  std::unique_ptr<const input::Job> placed;
  for (Count attempt = 1; attempt <= most_attempts && !crowdings.empty(); ++attempt) {
    placed = placed_again(placed ? *placed : job, crowdings);
    Build next = build_to_fit(*placed, options);
    if (next.memory.fits) {
      build = std::move(next);
      return placed;
    }
    crowdings = crowdings_in(next, *placed, attempt + 1);
  }
  return nullptr;
}

}  // namespace tilesim::run
