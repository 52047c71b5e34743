#include "models/hardware/barrel.hpp"

#include <algorithm>

#include <boost/container/small_vector.hpp>

#include "models/core/errors.hpp"

namespace tilesim {
namespace {

constexpr Count halves_per_slow_instruction = 2;
constexpr Count accumulation_speedup = 2;
constexpr std::size_t usual_most_workers = 16;

Count memory_demand(const Stream& stream, const TileParameters& tile) {
  const Count loads = ceil_div(stream.loaded, tile.load_bytes.count());
  const Count stores = ceil_div(stream.stored, tile.store_bytes.count());
  return stream.stores_beside_loads ? std::max(loads, stores) : loads + stores;
}

Count vector_demand(const Stream& stream, const TileParameters& tile) {
  const Count width = tile.vector_bytes.count();
  Count cycles = ceil_div(stream.arithmetic, width) +
                 ceil_div(stream.accumulated, accumulation_speedup * width);
  for (Count op = 0; op < slow_op_count; ++op) {
    const SlowElements& elements = stream.slow.at(op);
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

Count matrix_demand(const Stream& stream, const TileParameters& tile) {
  if (stream.matrix_macs == 0) {
    return 0;
  }
  const Count rate = tile.amp_units * tile.amp_macs.at(index(stream.matrix_mode));
  ensure(rate > 0, "a vertex uses a mode that the matrix unit lacks");
  return ceil_div(stream.matrix_macs, rate);
}

Cycles clocks_of(const WorkerBlocks& blocks, const TileParameters& tile) {
  return tile.worker_period() * worker_cycles(blocks, tile);
}

Cycles phase_cycles(const WorkPhase& phase, const TileParameters& tile) {
  ensure(std::ssize(phase.workers) <= tile.workers, "a vertex uses more workers than there are");
  Cycles cycles =
      phase.supervisor + Cycles(ceil_div(phase.supervisor_loaded, tile.load_bytes.count()));
  if (!phase.workers.empty()) {
    Cycles slowest;
    for (const WorkerBlocks& blocks : phase.workers) {
      slowest = std::max(slowest, clocks_of(blocks, tile));
    }
    cycles += slowest + tile.local_sync_cycles;
  }
  return cycles * phase.times;
}

}  // namespace

Count worker_cycles(const WorkerBlocks& blocks, const TileParameters& tile) {
  Count cycles = 0;
  for (const Block& block : blocks) {
    const Count streaming =
        std::max({memory_demand(block.stream, tile), vector_demand(block.stream, tile),
                  matrix_demand(block.stream, tile)});
    cycles =
        checked_sum(cycles, checked_product(block.times, checked_sum(block.overhead, streaming)));
  }
  return cycles;
}

Cycles compute_set_cycles(std::span<const Launch> launches, const TileParameters& tile,
                          Count iteration) {
  boost::container::small_vector<Cycles, usual_most_workers> slot_free;
  Cycles supervisor = tile.launch_cycles;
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
        supervisor += phase_cycles(phase, tile);
      }
      continue;
    }
    // The supervisor runs only in a free slot, so it waits for one before each launch.
    slot_free.resize(tile.workers);
    Cycles& slot = *std::ranges::min_element(slot_free);
    supervisor = std::max(supervisor, slot) + tile.vertex_launch_cycles;
    slot = supervisor + clocks_of(work.blocks, tile);
  }
  gather_workers();
  return supervisor;
}

}  // namespace tilesim
