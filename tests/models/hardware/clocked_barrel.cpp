#include <algorithm>
#include <utility>

#include "tests/models/hardware/clocked_twin.hpp"

namespace tilesim {
namespace {

/// Issues one bundle after another, until no unit has anything left of a demand.
Count issue_demand(Demand left, const TileParameters& tile) {
  Count held = 0;  // Cycles for which slow instructions hold the floating-point pipeline.
  for (Count op = 0; op < slow_op_count; ++op) {
    held += left.slow[op].floats * tile.slow_ops[op].on_float +
            (left.slow[op].halves + 1) / 2 * tile.slow_ops[op].on_half;
  }
  Count bundles = 0;
  while (std::max({left.loaded, left.stored, left.arithmetic, left.accumulated, left.matrix_macs,
                   held}) > 0) {
    if (left.loaded <= 0 || left.stores_beside_loads) {
      left.stored -= tile.store_bytes.count();
    }
    left.loaded -= tile.load_bytes.count();
    if (left.arithmetic > 0) {
      left.arithmetic -= tile.vector_bytes.count();
    } else if (left.accumulated > 0) {
      left.accumulated -= 2 * tile.vector_bytes.count();
    } else {
      --held;
    }
    left.matrix_macs -= tile.amp_units * tile.amp_macs[index(left.matrix_mode)];
    ++bundles;
  }
  return bundles;
}

class ClockedBarrel {
 public:
  explicit ClockedBarrel(const TileParameters& tile) : m_tile(tile), m_slots(tile.workers) {}

  Count clock() const { return m_clock; }

  void pass(Cycles cycles) {
    for (Count i = 0; i < cycles.count(); ++i) {
      tick();
    }
  }

  void launch_worker(const WorkerBlocks& blocks) {
    while (std::ranges::none_of(m_slots, &Slot::is_free)) {
      tick();
    }
    pass(m_tile.vertex_launch_cycles);
    start(blocks);
  }

  void run_phase(const WorkPhase& phase) {
    pass(phase.supervisor);
    for (Count left = phase.supervisor_loaded; left > 0; left -= m_tile.load_bytes.count()) {
      tick();
    }
    for (const WorkerGroup& group : phase.workers) {
      for (Count worker = 0; worker < group.size; ++worker) {
        start(group.blocks);
      }
    }
    gather();
  }

  void gather() {
    while (!std::ranges::all_of(m_slots, &Slot::is_free)) {
      tick();
    }
    if (std::exchange(m_any_started, false)) {
      pass(m_tile.local_sync_cycles);
    }
  }

 private:
  struct Slot {
    Count bundles = 0;
    Count clocks_into_bundle = 0;

    bool is_free() const { return bundles == 0; }
  };

  void start(const WorkerBlocks& blocks) {
    Slot& slot = *std::ranges::find_if(m_slots, &Slot::is_free);
    for (const Block& block : blocks) {
      const Count entry = block.enters_copy ? m_tile.library.copy_entry : 0;
      const Count slowdown = block.demand.is_reduction ? m_tile.library.reduction_slowdown : 1;
      slot.bundles +=
          block.times * (entry + block.overhead + slowdown * issue_demand(block.demand, m_tile));
    }
    m_any_started = true;
  }

  void tick() {
    for (Slot& slot : m_slots) {
      if (!slot.is_free() && ++slot.clocks_into_bundle >= m_tile.workers &&
          slot.clocks_into_bundle >= m_tile.pipeline_depth) {
        slot = {slot.bundles - 1, 0};
      }
    }
    ++m_clock;
  }

  const TileParameters& m_tile;
  std::vector<Slot> m_slots;
  Count m_clock = 0;
  bool m_any_started = false;
};

}  // namespace

Count clock_compute_set(std::span<const Launch> launches, const TileParameters& tile,
                        Count iteration) {
  ClockedBarrel barrel(tile);
  barrel.pass(tile.launch_cycles);
  if (std::ranges::any_of(launches, &Vertex::is_reduction, &Launch::vertex)) {
    barrel.pass(tile.library.reduction_cycles);
  }
  for (const Launch& launch : launches) {
    const Work work = launch.vertex->work({tile.workers, iteration});
    if (work.phases.empty()) {
      barrel.launch_worker(work.blocks);
      continue;
    }
    barrel.gather();
    for (const WorkPhase& phase : work.phases) {
      for (Count turn = 0; turn < phase.times; ++turn) {
        barrel.run_phase(phase);
      }
    }
  }
  barrel.gather();
  return barrel.clock();
}

}  // namespace tilesim
