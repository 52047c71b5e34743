#include "models/hardware/barrel.hpp"

#include <algorithm>

#include <boost/container/small_vector.hpp>

#include "models/core/errors.hpp"

namespace tilesim::hardware {
namespace {

constexpr Count halves_per_slow_instruction = 2;
constexpr Count accumulation_speedup = 2;
constexpr Count flops_per_slow_cycle = 2;  ///< Assumed: as much as one multiply-add.
constexpr std::size_t usual_most_workers = 16;

Count memory_demand(const Demand& demand, const TileParameters& tile) {
  const Count loads = ceil_div(demand.loaded, tile.load_bytes.count());
  const Count stores = ceil_div(demand.stored, tile.store_bytes.count());
  return demand.stores_beside_loads ? std::max(loads, stores) : loads + stores;
}

/// The worker cycles of a loop's slow instructions.
Count slow_demand(const Demand& demand, const TileParameters& tile) {
  Count cycles = 0;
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

Count vector_demand(const Demand& demand, const TileParameters& tile) {
  const Count width = tile.vector_bytes.count();
  return checked_sum(ceil_div(demand.arithmetic, width) +
                         ceil_div(demand.accumulated, accumulation_speedup * width),
                     slow_demand(demand, tile));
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

/// Counts the events of one vertex, whose codelet gives the type of its arithmetic.
class VertexCounter {
 public:
  VertexCounter(const Vertex& vertex, const TileParameters& tile, Counters& counters)
      : m_vertex(vertex),
        m_codelet(vertex.codelet()),
        m_tile(tile),
        m_counters(counters),
        m_bundles_before(counters.bundles),
        m_loaded_before(counters.loaded),
        m_stored_before(counters.stored) {}

  void add_blocks(const WorkerBlocks& blocks, Count bundles, Count times) {
    add(m_counters.bundles, bundles, times);
    for (const Block& block : blocks) {
      add_demand(block.demand, checked_product(block.times, times));
    }
  }

  /// The supervisor issues once in a round of the pipeline, but loads weights on every clock.
  void add_supervisor(const WorkPhase& phase, Count loading_clocks) {
    const Count bundles = phase.supervisor.count() / m_tile.pipeline_depth + loading_clocks;
    add(m_counters.bundles, bundles, phase.times);
    m_counters.loaded += Bytes(phase.supervisor_loaded) * phase.times;
  }

  /// Scalar loops state only their bundles, and reductions no stores. Such a vertex is taken to
  /// read its inputs once and to write its outputs once, as far as its bundles allow. One that
  /// finds nothing to do has few of those.
  void add_unstated_accesses() {
    const bool lacks_loads = m_counters.loaded == m_loaded_before;
    const bool lacks_stores = m_counters.stored == m_stored_before;
    if (!lacks_loads && !lacks_stores) {
      return;
    }
    Bytes read;
    Bytes written;
    m_vertex.for_each_operand([&](const Region& region, Access access) {
      read += bytes_of(m_codelet.input, access == Access::Write ? 0 : region.elements());
      written += bytes_of(m_codelet.output, access == Access::Read ? 0 : region.elements());
    });
    const Count bundles = m_counters.bundles - m_bundles_before;
    if (lacks_loads) {
      m_counters.loaded += std::min(read, m_tile.load_bytes * bundles);
    }
    if (lacks_stores) {
      m_counters.stored += std::min(written, m_tile.store_bytes * bundles);
    }
  }

 private:
  static void add(Count& sum, Count each, Count times) {
    sum = checked_sum(sum, checked_product(each, times));
  }

  /// The vector unit works on halves or on floats.
  MatrixMode vector_mode() const {
    if (m_codelet.input != ElementType::Half) {
      return MatrixMode::FloatToFloat;
    }
    return m_codelet.output == ElementType::Float ? MatrixMode::HalfToFloat
                                                  : MatrixMode::HalfToHalf;
  }

  void add_demand(const Demand& demand, Count times) {
    m_counters.loaded += Bytes(demand.loaded + demand.untimed.loaded) * times;
    m_counters.stored += Bytes(demand.stored + demand.untimed.stored) * times;
    add(m_counters.matrix_macs.at(index(demand.matrix_mode)), demand.matrix_macs, times);

    const Count element_bytes = m_codelet.input == ElementType::Half ? 2 : word_bytes;
    const Count flops = (demand.arithmetic + demand.accumulated) / element_bytes +
                        demand.untimed.flops + flops_per_slow_cycle * slow_demand(demand, m_tile);
    add(m_counters.vector_flops.at(index(vector_mode())), flops, times);
  }

  const Vertex& m_vertex;
  Codelet m_codelet;
  const TileParameters& m_tile;
  Counters& m_counters;
  Count m_bundles_before;
  Bytes m_loaded_before;
  Bytes m_stored_before;
};

/// The clocks of one pass through a worker's blocks. `counter` counts `times` passes.
Cycles run_blocks(const WorkerBlocks& blocks, Count times, const TileParameters& tile,
                  VertexCounter& counter) {
  const Count bundles = worker_cycles(blocks, tile);
  counter.add_blocks(blocks, bundles, times);
  return tile.worker_period() * bundles;
}

Cycles run_phase(const WorkPhase& phase, const TileParameters& tile, VertexCounter& counter) {
  const Count loading =
      ceil_div(phase.supervisor_loaded, tile.load_bytes.count() * phase.supervisor_ports);
  counter.add_supervisor(phase, loading);
  Cycles cycles = phase.supervisor + Cycles(loading);
  if (!phase.workers.empty()) {
    Cycles slowest;
    Count workers = 0;
    for (const auto& [size, blocks] : phase.workers) {
      slowest = std::max(slowest, run_blocks(blocks, phase.times * size, tile, counter));
      workers += size;
    }
    ensure(workers <= tile.workers, "a vertex uses more workers than there are");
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
    VertexCounter counter(*launch.vertex, tile, counters);
    if (work.needs_supervisor()) {
      gather_workers();
      for (const WorkPhase& phase : work.phases) {
        supervisor += run_phase(phase, tile, counter);
      }
    } else {
      // The supervisor runs only in a free slot, so it waits for one before each launch.
      slot_free.resize(tile.workers);
      Cycles& slot = *std::ranges::min_element(slot_free);
      supervisor = std::max(supervisor, slot) + tile.vertex_launch_cycles;
      slot = supervisor + run_blocks(work.blocks, 1, tile, counter);
    }
    counter.add_unstated_accesses();
  }
  gather_workers();
  return supervisor;
}

}  // namespace tilesim::hardware
