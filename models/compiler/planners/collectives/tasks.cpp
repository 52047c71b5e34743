#include "models/compiler/planners/collectives/tasks.hpp"

namespace tilesim::compiler::collectives {
namespace {

using enum kernels::ShardTask::Move;

kernels::ShardTask task_without_slots(const Phase& phase, const Table& table, Count tile,
                                      VariableId rows) {
  return {.type = table.type,
          .width = table.widths[tile] * phase.shards_per_row,
          .group = phase.group,
          .table = rows};
}

std::vector<std::size_t> lanes_on_tile(const Phase& phase, const Table& table, Count tile,
                                       Count least_rounds) {
  std::vector<std::size_t> lanes;
  for (std::size_t i = 0; i < phase.lanes.size(); ++i) {
    const Interval tiles = phase.lanes[i].tiles_among(table.tiles.size);
    if (tiles.begin <= tile && tile < tiles.end && phase.lanes[i].rounds >= least_rounds) {
      lanes.push_back(i);
    }
  }
  return lanes;
}

}  // namespace

kernels::ShardTask opening_task(const Phase& phase, const Table& table, Count tile,
                                const TileBuffers& buffers) {
  kernels::ShardTask task = task_without_slots(phase, table, tile, buffers.table);
  task.move = phase.reduces ? Take : Place;
  for (const std::size_t i : lanes_on_tile(phase, table, tile, 1)) {
    const Lane& lane = phase.lanes[i];
    if (phase.reduces) {
      // The row of the member at which the lane's chain will end.
      task.slots.push_back({.offset = lane.offset * lane.rounds, .outbox = buffers.outbox(i)});
    } else if (has_outbox(phase, lane)) {
      task.slots.push_back({.inbox = buffers.shard, .outbox = buffers.outbox(i)});
    }
  }
  if (task.slots.empty()) {
    task.slots.push_back({.inbox = buffers.shard});
  }
  return task;
}

kernels::ShardTask task_after(const Rounds& rounds, const Phase& phase, const Table& table,
                              Count tile, const TileBuffers& buffers) {
  kernels::ShardTask task = task_without_slots(phase, table, tile, buffers.table);
  task.move = phase.reduces ? Accumulate : Place;
  for (const std::size_t i : lanes_on_tile(phase, table, tile, rounds.left)) {
    const Lane& lane = phase.lanes[i];
    const Count hops_to_go = rounds.left - 1;
    const Count hops = phase.reduces ? hops_to_go : hops_to_go - lane.rounds;
    task.slots.push_back(
        {.offset = lane.offset * hops, .step = -lane.offset, .inbox = buffers.inbox(i)});
    if (!rounds.are_last()) {
      task.slots.back().outbox = buffers.outbox(i);
    }
  }
  if (phase.reduces && rounds.are_last()) {
    task.move = Sum;
    task.slots.front().outbox = buffers.shard;
  }
  return task;
}

kernels::ShardTask local_task(const CollectiveAttributes& collective, const Table& table,
                              Count tile, VariableId input, VariableId result) {
  const Count members = collective.group.size;
  kernels::ShardTask task{
      .move = Take, .type = table.type, .width = table.widths[tile], .group = collective.group};
  if (!collective.reduces()) {
    task.move = Place;
    task.table = result;
    for (Count offset = 0; offset < members; ++offset) {
      task.slots.push_back({.offset = offset, .inbox = input});
    }
    return task;
  }
  task.table = input;
  task.slots = {{.outbox = result}};
  task.factor = members;
  if (collective.gathers()) {
    // An all-reduce multiplies the whole table, as one row.
    task.width *= members;
    task.group = {};
  }
  return task;
}

}  // namespace tilesim::compiler::collectives
