#include "models/compiler/planners/reduction/cost.hpp"

#include "models/compiler/planners/reduction/round_prices.hpp"

namespace tilesim::compiler::reduction {
namespace {

Cycles compute_set_price(const Round& round, const TilePrices& tile) {
  // PopLibs allows 15 clocks for the supervisor, but a GC200 takes 19 to start one vertex.
  constexpr Cycles shortfall{4};
  Count slowest = 0;
  for_each_tile(round, [&](std::span<const Task* const> on_tile) {
    slowest = std::max(slowest, slowest_worker_of(on_tile, tile, CostModel::Vendor));
  });
  return tile.worker_vertices(slowest, 1) - shortfall + library_overhead(round, tile);
}

/// The bytes of partials and receive buffers on the busiest tile, in its busiest round. PopLibs's
/// planner does not count aligned copies or message buffers.
Bytes temporary_bytes(const Plan& plan, Count tiles) {
  const std::vector<Interval> lives = rounds_by_variable(plan);
  Bytes most;
  for (Count round = 0; round < std::ssize(plan.rounds); ++round) {
    std::vector<Bytes> held(tiles);
    for (std::size_t id = 0; id < lives.size(); ++id) {
      const PlanVariable& variable = plan.variables[id];
      const bool counted = variable.role == Role::Partials || variable.role == Role::Received;
      if (counted && lives[id].begin <= round && round < lives[id].end) {
        held[index(variable.tile)] += bytes_of(variable.type, variable.elements);
      }
    }
    most = std::max(most, std::ranges::max(held));
  }
  return most;
}

}  // namespace

Estimate estimate(const Plan& plan, const Machine& machine, CostModel model) {
  Estimate estimate{{}, temporary_bytes(plan, machine.tiles)};
  if (model == CostModel::Corrected) {
    estimate.cycles = corrected_cycles(plan, machine);
    return estimate;
  }
  for (const Round& round : plan.rounds) {
    exchange_price(plan, round, machine).add_to(estimate.cycles, round.exchange_phase());
    if (!round.moves.empty() || !round.gathers.empty() || !round.scatters.empty()) {
      estimate.cycles.mention(round.copy_phase());
    }
    if (!round.tasks.empty()) {
      estimate.cycles.add(round.compute_phase(), Activity::Kernels,
                          compute_set_price(round, TilePrices(machine.tile)));
    }
  }
  return estimate;
}

}  // namespace tilesim::compiler::reduction
