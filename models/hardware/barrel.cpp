#include "models/hardware/barrel.hpp"

#include <algorithm>

#include <boost/container/small_vector.hpp>

#include "models/core/errors.hpp"

namespace tilesim::hardware {
namespace {

constexpr Count halves_per_slow_instruction = 2;
constexpr Count accumulation_speedup = 2;
constexpr std::size_t usual_most_workers = 16;

Count memory_demand(const Demand& demand, const TileParameters& tile) {
  const Count loads = ceil_div(demand.loaded, tile.load_bytes.count());
  const Count stores = ceil_div(demand.stored, tile.store_bytes.count());
  return demand.stores_beside_loads ? std::max(loads, stores) : loads + stores;
}

Count vector_demand(const Demand& demand, const TileParameters& tile) {
  const Count width = tile.vector_bytes.count();
  Count cycles = ceil_div(demand.arithmetic, width) +
                 ceil_div(demand.accumulated, accumulation_speedup * width);
  for (Count op = 0; op < slow_op_count; ++op) {
    const SlowElements& elements = demand.slow.at(op);
    if (elements.floats == 0 && elements.halves == 0) {
      continue;
    }
    const SlowOpCycles& price = tile.slow_ops.at(op);
    cycles = checked_sum(cycles, checked_product(elements.floats, price.on_float));
    cycles = checked_sum(
        cycles,
        checked_product(ceil_div(elements.halves, halves_per_slow_instruction), price.on_half));
  }
  return cycles;
}

Count matrix_demand(const Demand& demand, const TileParameters& tile) {
  if (demand.matrix_macs == 0) {
    return 0;
  }
  const Count rate = tile.amp_units * tile.amp_macs.at(index(demand.matrix_mode));
  ensure(rate > 0, "a vertex uses a mode that the matrix unit lacks");
  return ceil_div(demand.matrix_macs, rate);
}

/// The worker cycles of one repetition of a block.
Count block_cycles(const Block& block, const TileParameters& tile) {
  const Count streaming =
      std::max({memory_demand(block.demand, tile), vector_demand(block.demand, tile),
                matrix_demand(block.demand, tile)});
  const Count slowdown = block.demand.is_reduction ? tile.library.reduction_slowdown : 1;
  const Count entry = block.enters_copy ? tile.library.copy_entry : 0;
  return checked_sum(block.overhead + entry, checked_product(streaming, slowdown));
}

void count_demand(const Demand& demand, Count times, Counters& counters) {
  counters.loaded += Bytes(demand.loaded) * times;
  counters.stored += Bytes(demand.stored) * times;
  counters.vector_operands += Bytes(demand.arithmetic + demand.accumulated) * times;
  Count slow = 0;
  for (const SlowElements& elements : demand.slow) {
    slow += elements.floats + elements.halves;
  }
  counters.slow_elements = checked_sum(counters.slow_elements, checked_product(slow, times));
  Count& macs = counters.matrix_macs.at(index(demand.matrix_mode));
  macs = checked_sum(macs, checked_product(demand.matrix_macs, times));
}

/// The clocks of one pass through a worker's blocks. `counters` grow by `times` passes.
Cycles run_blocks(const WorkerBlocks& blocks, Count times, const TileParameters& tile,
                  Counters& counters) {
  const Count bundles = worker_cycles(blocks, tile);
  counters.bundles = checked_sum(counters.bundles, checked_product(bundles, times));
  for (const Block& block : blocks) {
    count_demand(block.demand, checked_product(block.times, times), counters);
  }
  return tile.worker_period() * bundles;
}

Cycles run_phase(const WorkPhase& phase, const TileParameters& tile, Counters& counters) {
  ensure(std::ssize(phase.workers) * phase.workers_alike <= tile.workers,
         "a vertex uses more workers than there are");
  counters.loaded += Bytes(phase.supervisor_loaded) * phase.times;
  Cycles cycles =
      phase.supervisor +
      Cycles(ceil_div(phase.supervisor_loaded, tile.load_bytes.count() * phase.supervisor_ports));
  if (!phase.workers.empty()) {
    Cycles slowest;
    for (const WorkerBlocks& blocks : phase.workers) {
      slowest =
          std::max(slowest, run_blocks(blocks, phase.times * phase.workers_alike, tile, counters));
    }
    cycles += slowest + tile.local_sync_cycles;
  }
  return cycles * phase.times;
}

}  // namespace

Count worker_cycles(const WorkerBlocks& blocks, const TileParameters& tile) {
  Count cycles = 0;
  for (const Block& block : blocks) {
    cycles = checked_sum(cycles, checked_product(block.times, block_cycles(block, tile)));
  }
  return cycles;
}

Cycles compute_set_cycles(std::span<const Launch> launches, const TileParameters& tile,
                          Counters& counters, Count iteration) {
  boost::container::small_vector<Cycles, usual_most_workers> slot_free;
  Cycles supervisor = tile.launch_cycles;
  if (std::ranges::any_of(launches, &Vertex::is_reduction, &Launch::vertex)) {
    supervisor += tile.library.reduction_cycles;
  }
  const auto gather_workers = [&] {
    if (!slot_free.empty()) {
      supervisor = std::max(supervisor, std::ranges::max(slot_free)) + tile.local_sync_cycles;
      slot_free.clear();
    }
  };
  for (const Launch& launch : launches) {
    const Work work = launch.vertex->work({tile.workers, iteration});
    if (work.needs_supervisor()) {
      gather_workers();
      for (const WorkPhase& phase : work.phases) {
        supervisor += run_phase(phase, tile, counters);
      }
      continue;
    }
    // The supervisor runs only in a free slot, so it waits for one before each launch.
    slot_free.resize(tile.workers);
    Cycles& slot = *std::ranges::min_element(slot_free);
    supervisor = std::max(supervisor, slot) + tile.vertex_launch_cycles;
    slot = supervisor + run_blocks(work.blocks, 1, tile, counters);
  }
  gather_workers();
  return supervisor;
}

}  // namespace tilesim::hardware
