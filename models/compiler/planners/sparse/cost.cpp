// The bare figures in this file are the coefficients of the formulas in docs/sparse.md.
#include "models/compiler/planners/sparse/cost.hpp"

#include <bit>

#include "models/compiler/planners/sparse/buckets.hpp"
#include "models/compiler/planners/sparse/subgroup_prices.hpp"
#include "models/fabric/fabric.hpp"

namespace tilesim::compiler::sparse {
namespace {

class Pricer {
 public:
  Pricer(const Geometry& geometry, const BucketSizes& sizes, Pass pass, const Machine& machine)
      : m_geometry(geometry),
        m_layer(geometry.layer),
        m_parts(geometry.partition()),
        m_sizes(sizes),
        m_pass(pass),
        m_fabric(fabric::make_fabric(machine)),
        m_tile(machine.tile),
        m_workers(machine.tile.workers),
        m_kernel{geometry.method(pass), m_layer.data, m_layer.partials, m_layer.block,
                 kernels::SparseKernel::units_for(m_layer.partials, machine.tile)},
        m_batch(geometry.extent().z),
        m_values(sizes.blocks * m_layer.block * m_layer.block) {}

  /// The input gradient is the forward pass with x and y swapped.
  PassPrice product(bool swapped) const {
    const Xyz& own = m_geometry.per_tile;
    const Count rows = swapped ? own.y : own.x;
    const Count columns = swapped ? own.x : own.y;
    const Count depth = swapped ? m_parts.x : m_parts.y;
    const Count words =
        swapped && m_sizes.gradient_words > 0 ? m_sizes.gradient_words : m_sizes.words;
    const Bytes bucket = bytes_of(m_layer.data, m_values) + bytes_of(meta_info_type, words);
    const Count partials = checked_product(rows * m_layer.block, m_batch);
    const Bytes partial_bytes = bytes_of(m_layer.partials, partials);
    const Bytes input = moved_bytes(columns, swapped ? m_geometry.grains.x : m_geometry.grains.y);
    // A quirk of PopLibs: it tests for a split batch, though partials are temporary when the summed
    // axis is split.
    const Bytes kept = converts() || m_parts.z > 1 ? partial_bytes : Bytes(0);
    const Bytes transposed =
        swapped && m_layer.block > 1 ? bytes_of(m_layer.data, m_values) : Bytes(0);
    const Count outputs = ceil_div(partials, depth);
    const Count distributed = m_geometry.distributed_buckets();

    PassPrice price;
    price.transpose = transposed > Bytes(0) ? transposing() : Cycles(0);
    price.exchange = broadcasting(input, swapped ? &Xyz::y : &Xyz::x);
    if (distributed > 1) {
      price.exchange += broadcasting(bucket * distributed, &Xyz::z);
    }
    price.multiply = clearing(partials) + product_kernel(rows, columns);
    if (depth > 1) {
      price.reduce_exchange = exchanging(partial_bytes);
      price.reduce = reducing(outputs, depth);
    } else {
      price.cast = casting(outputs);
    }
    const Bytes reduced = (depth > 1 ? partial_bytes : Bytes(0)) +
                          bytes_of(m_layer.data, converts() || depth > 1 ? outputs : 0);
    price.temp_bytes =
        kept + std::max(transposed + input + bucket * std::max<Count>(distributed - 1, 2), reduced);
    return price;
  }

  PassPrice weight_gradient() const {
    const Xyz& own = m_geometry.per_tile;
    const bool buckets_move = m_geometry.choice.buckets_move;
    const Bytes by_row = moved_bytes(own.x, m_geometry.grains.x);
    const Bytes by_column = moved_bytes(own.y, m_geometry.grains.y);
    const Bytes whole = slice_bytes(own.x) + slice_bytes(own.y);
    const Bytes bucket =
        bytes_of(m_layer.partials, m_values) + bytes_of(meta_info_type, m_sizes.words);
    // A quirk of PopLibs: it counts the meta-info's bytes where it should count the partials'.
    const Bytes kept = bytes_of(meta_info_type, converts() ? m_sizes.words : 0);

    PassPrice price;
    price.exchange = broadcasting(by_row, &Xyz::y) + broadcasting(by_column, &Xyz::x);
    Bytes operands = by_row + by_column;
    if (m_geometry.choice.gradient_on_amp) {
      price.regroup = regrouping(own.x) + regrouping(own.y);
      price.temp_bytes = std::exchange(operands, whole) + whole;
    }
    if (m_parts.z > 1) {
      const Cycles inputs =
          broadcasting(slice_bytes(own.x), &Xyz::z) + broadcasting(slice_bytes(own.y), &Xyz::z);
      price.move = (buckets_move ? exchanging(bucket) : inputs) * m_parts.z;
    }
    price.multiply = clearing(m_values) + gradient_kernel() * m_parts.z;
    price.cast = casting(m_values);
    price.temp_bytes =
        std::max({price.temp_bytes, buckets_move ? operands + bucket * 2 : kept + operands * 2,
                  kept + bytes_of(m_layer.data, converts() ? m_values : 0)});
    return price;
  }

 private:
  bool converts() const { return m_layer.partials != m_layer.data; }

  Bytes slice_bytes(Count grains) const {
    return bytes_of(m_layer.data, grains * m_layer.block) * m_batch;
  }

  /// The bytes of an operand that a tile receives: none if its slice is no more than an even share.
  Bytes moved_bytes(Count own, Count all) const {
    const Count share = ceil_div(checked_product(all, m_geometry.grains.z), m_parts.product());
    return own * m_geometry.per_tile.z > share ? slice_bytes(own) : Bytes(0);
  }

  Cycles exchanging(Bytes bytes) const { return m_fabric->streaming(bytes); }

  /// A broadcast to the partitions of an axis. It is faster if they fill pairs of neighbouring
  /// tiles.
  Cycles broadcasting(Bytes bytes, Axis axis) const {
    const Count neighbours = m_geometry.is_on_consecutive_tiles(axis, m_pass) ? m_parts.*axis : 1;
    const bool paired = neighbours % 2 == 0 || neighbours == m_geometry.buckets();
    return exchanging(Bytes(ceil_div(bytes.count(), paired ? m_fabric->neighbour_speedup() : 1)));
  }

  /// PopLibs charges a whole vector's store for each element that is cleared.
  Cycles clearing(Count elements) const {
    return m_tile.clocks(m_tile.storing(ceil_div(elements, m_workers) * vector_word_bytes));
  }

  Cycles transposing() const {
    const Count blocks = ceil_div(m_sizes.blocks, m_workers);
    const Count vectors = m_layer.block / lanes_of(m_layer.data);
    const Count inner = m_layer.data == ElementType::Float ? 3 : 4;
    const Count of_one_vector = blocks > 1 ? 4 : 0;
    const Count per_block =
        vectors == 1 ? of_one_vector : 18 + vectors * (12 + inner * (vectors - 2));
    return m_tile.launch() + m_tile.clocks(28 + blocks * per_block);
  }

  Cycles regrouping(Count grains) const {
    const Count per_grain =
        m_layer.data == ElementType::Float ? 6 * m_layer.block : 23 * m_layer.block / 4;
    return m_tile.supervisor_vertex(34 + ceil_div(grains, m_workers) *
                                             (3 + m_geometry.per_tile.z * (3 + per_grain)));
  }

  Cycles casting(Count elements) const {
    const Count pairs = ceil_div(elements, 2 * m_workers);
    return converts() ? m_tile.supervisor_vertex(23 + m_tile.streaming(pairs * vector_word_bytes))
                      : Cycles(0);
  }

  Cycles reducing(Count outputs, Count depth) const {
    const bool floats = m_layer.partials == ElementType::Float;
    const Count vector = 2 * lanes_of(m_layer.partials);
    const Count loops =
        outputs / vector + std::popcount(static_cast<std::uint64_t>(outputs % vector));
    const bool uneven = loops % m_workers != 0;
    const bool ragged = outputs % vector != 0;
    const Count of_floats = m_layer.data == ElementType::Float ? 7 : 6;
    const Count turns = loops / m_workers + (uneven && !ragged ? 1 : 0);
    const Count tail = 2 * depth + (floats ? 13 : 11);
    const Count per_partial = 1 + m_tile.accumulating(2 * vector_word_bytes);
    return m_tile.supervisor_vertex(29 + (uneven && ragged ? tail : 0) +
                                    turns * (per_partial * depth + (floats ? of_floats : 8)));
  }

  Cycles worker_on(Count batch, Count rows, Count entries_per_row) const {
    const kernels::RowLoop loop = kernels::planned_loop(m_kernel, batch);
    const Count entries = checked_product(rows, entries_per_row);
    return m_tile.clocks(loop.entry + rows * loop.row +
                         entries_price(m_kernel, loop, batch, entries, m_tile));
  }

  Cycles subgroup_launch() const {
    return Cycles(kernels::supervisor_loop(m_kernel.method).subgroup) + m_tile.local_sync();
  }

  Cycles product_kernel(Count rows, Count columns) const {
    const auto [filled, entries] = expected_shape(rows, columns, m_layer.density);
    Cycles supervisor =
        Cycles(kernels::supervisor_loop(m_kernel.method).entry) + subgroup_launch() * m_parts.z;
    Cycles slowest;
    if (m_kernel.method == kernels::SparseMethod::Transpose) {
      // The vendor takes each row to be full.
      slowest = worker_on(m_batch, entries, ceil_div(rows, m_workers));
    } else {
      const bool blocks = m_layer.block > 1;
      for (const kernels::GridPart& part :
           kernels::grid_split(blocks ? 1 : filled, m_geometry.per_tile.z, m_workers)) {
        slowest = std::max(slowest, worker_on(part.columns.size() * m_geometry.batch_grain,
                                              blocks ? filled : part.rows.size(), entries));
      }
    }
    if (m_layer.block > 1) {
      const Count loading = m_tile.loading(m_layer.block * m_layer.block * size_of(m_layer.data));
      supervisor += Cycles(m_kernel.method == kernels::SparseMethod::ForwardAmpBlock ? filled : 0) +
                    Cycles(loading + kernels::block_launch_cycles(m_kernel)) * (filled * entries);
    }
    return supervisor + slowest;
  }

  Cycles gradient_kernel() const {
    const Xyz& own = m_geometry.per_tile;
    const auto [rows, per_row] = expected_shape(ceil_div(own.x, m_parts.z), own.y, m_layer.density);
    const Count entries = rows * per_row;
    const Cycles launch = subgroup_launch();
    if (m_kernel.method == kernels::SparseMethod::GradWAmpBlock) {
      // PopLibs prices the second launch only on tiles with 4 matrix units.
      const bool twice = m_kernel.passes() > 1 && m_kernel.units <= 4;
      const kernels::GradientAmpCycles cycles =
          kernels::gradient_amp_cycles(m_kernel, rows, entries, own.z, twice);
      return launch + Cycles(cycles.supervisor) + m_tile.clocks(cycles.worker);
    }
    Count slowest = 0;
    for (Count begin = 0, run = ceil_div(entries, m_workers); begin < entries; begin += run) {
      // A quirk of PopLibs: it charges all of a worker's entries once for each row that they touch,
      // and then divides by the number of rows that they would fill.
      const Count taken = std::min(run, entries - begin);
      const Count touched = (begin + taken - 1) / per_row - begin / per_row + 1;
      const Cycles cycles = launch + worker_on(m_batch, touched, taken);
      slowest = std::max(slowest, ceil_div(cycles.count(), ceil_div(taken, per_row)));
    }
    return Cycles(slowest);
  }

  const Geometry& m_geometry;
  const Layer& m_layer;
  const Xyz& m_parts;
  const BucketSizes& m_sizes;
  Pass m_pass;
  std::unique_ptr<const fabric::Fabric> m_fabric;
  TilePrices m_tile;
  Count m_workers;
  kernels::SparseKernel m_kernel;
  Count m_batch;
  Count m_values;  ///< The number of values in a bucket.
};

}  // namespace

Estimate PassPrice::estimate() const {
  Estimate estimate{{}, temp_bytes};
  const auto add = [&](const char* name, Activity activity, Cycles cycles) {
    if (cycles > Cycles(0)) {
      estimate.cycles.add(name, activity, cycles);
    }
  };
  add(phase::transpose, Activity::Rearranging, transpose);
  estimate.cycles.add(phase::exchange, Activity::Exchange, exchange);
  add(phase::regroup, Activity::Rearranging, regroup);
  add(phase::move, Activity::Exchange, move);
  add(phase::multiply, Activity::Kernels, multiply);
  estimate.cycles.add(phase::propagation, Activity::Propagation, propagation);
  add(phase::propagation, Activity::Sync, control);
  add(phase::reduce, Activity::Exchange, reduce_exchange);
  add(phase::reduce, Activity::Kernels, reduce);
  add(phase::cast, Activity::Kernels, cast);
  return estimate;
}

PassPrice price_of(const Geometry& geometry, const BucketSizes& sizes, Pass pass,
                   const Machine& machine) {
  const Pricer pricer(geometry, sizes, pass, machine);
  return pass == Pass::GradWeights ? pricer.weight_gradient()
                                   : pricer.product(pass == Pass::GradInput);
}

}  // namespace tilesim::compiler::sparse
