#include <map>

#include "models/compiler/planners/collectives/tasks.hpp"
#include "models/compiler/planners/link_price.hpp"
#include "models/compiler/planners/tile_prices.hpp"
#include "models/kernels/spread.hpp"

namespace tilesim::compiler::collectives {
namespace {

/// The clocks of one vertex, without its compute set's launch.
Cycles vertex_price(const kernels::ShardTask& task, const TilePrices& tile) {
  const kernels::ShardPasses passes = kernels::ShardPasses::of(task);
  const Count elements =
      round_up(ceil_div(task.width, tile.workers()), elements_per_vector(task.type));
  const Count bytes = bytes_of(task.type, elements).count();
  Count loop = std::max({tile.loading(passes.loads * bytes), tile.storing(passes.stores * bytes),
                         tile.computing(passes.operations * bytes)});
  if (passes.operations > 0 && !is_floating(task.type)) {
    loop = elements * passes.operations * (kernels::scalar_loop_bundles + 1);
  }
  const Count entry =
      kernels::shard_entry_bundles + (std::ssize(task.slots) - 1) * kernels::shard_slot_bundles;
  return tile.supervisor_vertex(entry + loop) - tile.launch();
}

/// The most that any tile has of an amount. Each table's first tile is its widest, and the tables
/// that share a tile add up.
template <class Amount>
auto on_busiest_tile(const Plan& plan, const Amount& of_first_tile) {
  using Value = std::invoke_result_t<Amount, const Table&>;
  std::map<TileId, Value> changes;
  for (const Table& table : plan.tables) {
    const Value amount = of_first_tile(table);
    changes[table.tiles.first] += amount;
    changes[table.tiles.at(table.tiles.size)] -= amount;
  }
  Value most;
  Value current;
  for (const auto& [tile, change] : changes) {
    most = std::max(most, current += change);
  }
  return most;
}

Cycles compute_set_price(const Plan& plan, const TilePrices& tile,
                         const std::function<kernels::ShardTask(const Table&)>& task_of) {
  return tile.launch() + on_busiest_tile(plan, [&](const Table& table) {
           return vertex_price(task_of(table), tile);
         });
}

/// What a tile sends in one of these rounds, and so the size of its inboxes too.
Bytes sent_by_a_tile(const Plan& plan, const Phase& phase, const Rounds& rounds) {
  return on_busiest_tile(plan, [&](const Table& table) {
    const kernels::ShardTask task = task_after(rounds, phase, table, 0);
    return bytes_of(table.type, task.width * std::ssize(task.slots));
  });
}

LinkPrice round_price(const Plan& plan, const Phase& phase, const Rounds& rounds,
                      const Machine& machine) {
  LinkPrice price(machine);
  for (const Lane& lane : phase.lanes) {
    fabric::Flow flow;
    for (const Table& table : plan.tables) {
      const Interval tiles = lane.tiles_among(table.tiles.size);
      flow.bytes += bytes_of(table.type, table.columns(tiles) * phase.shards_per_row);
      flow.packets += tiles.size();
    }
    if (lane.rounds < rounds.left || flow.packets == 0) {
      continue;
    }
    const Peer peer{.group = phase.group, .offset = lane.offset};
    for (Count replica = 0; replica < plan.collective.replicas; ++replica) {
      price.add(replica * plan.chips_per_replica,
                peer.replica_for(replica) * plan.chips_per_replica, flow);
    }
  }
  return price;
}

void add_phase(Estimate& estimate, const Plan& plan, const Phase& phase, const Machine& machine) {
  const TilePrices tile(machine.tile);
  const auto opening = [&](const Table& table) { return opening_task(phase, table, 0); };
  estimate.cycles.add(phase.name(), Activity::Kernels, compute_set_price(plan, tile, opening));
  for (const Rounds& rounds : phase.rounds()) {
    const Bytes sent = sent_by_a_tile(plan, phase, rounds);
    round_price(plan, phase, rounds, machine)
        .add_to(estimate.cycles, phase.name(), sent, rounds.times);
    const auto after = [&](const Table& table) { return task_after(rounds, phase, table, 0); };
    estimate.cycles.add(phase.name(), Activity::Kernels,
                        compute_set_price(plan, tile, after) * rounds.times);
    estimate.temp_bytes = std::max(estimate.temp_bytes, sent * 2);
  }
}

}  // namespace

Estimate estimate(const Plan& plan, const Machine& machine) {
  Estimate estimate;
  for (const Phase& phase : plan.phases) {
    add_phase(estimate, plan, phase, machine);
  }
  if (plan.phases.empty()) {
    const auto task_of = [&](const Table& table) { return local_task(plan.collective, table, 0); };
    estimate.cycles.add(local_phase_name(plan.collective), Activity::Kernels,
                        compute_set_price(plan, TilePrices(machine.tile), task_of));
  }
  return estimate;
}

}  // namespace tilesim::compiler::collectives
