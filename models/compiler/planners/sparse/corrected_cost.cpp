#include "models/compiler/planners/sparse/corrected_cost.hpp"

#include <cmath>
#include <memory>

#include "models/compiler/planners/corrected_prices.hpp"
#include "models/compiler/planners/reduction/jobs.hpp"
#include "models/compiler/planners/sparse/buckets.hpp"
#include "models/compiler/planners/sparse/subgroup_prices.hpp"
#include "models/kernels/sparse/bucket_vertex.hpp"

namespace tilesim::compiler::sparse {
namespace {

class CorrectedPricer {
 public:
  CorrectedPricer(const Geometry& geometry, Pass pass, std::span<const CellCount> cells,
                  Count fullest_group, const Machine& machine, const CorrectedPrices& prices)
      : m_geometry(geometry),
        m_layer(geometry.layer),
        m_parts(geometry.partition()),
        m_pass(pass),
        m_machine(machine),
        m_prices(prices),
        m_workers(machine.tile.workers),
        m_partials(m_layer.executed_partials()),
        m_kernel{geometry.method(pass), m_layer.data, m_partials, m_layer.block,
                 kernels::SparseKernel::units_for(m_partials, machine.tile)},
        m_sizes(geometry.bucket_sizes(prices.fabric().port_width().count())),
        m_fullest(std::ranges::max(cells, {}, &CellCount::entries)),
        m_subgroups(geometry, m_kernel, m_fullest, prices.tile()) {
    m_sizes.blocks =
        std::max(m_sizes.blocks, ceil_div(fullest_group, geometry.buckets_per_group()));
    m_spill = expected_spill(cells, m_parts, m_sizes.blocks);
  }

  PassPrice price() const {
    Geometry as_executed = m_geometry;
    as_executed.layer.partials = m_partials;
    PassPrice price = price_of(as_executed, m_sizes, m_pass, m_machine);
    price.control = m_parts.x * m_parts.y > 1
                        ? testing(kernels::supervisor_cycles(kernels::LoopTest::Toggle))
                        : Cycles(0);
    if (m_pass == Pass::GradWeights) {
      correct_gradient(price);
    } else {
      correct_product(price);
    }
    return price;
  }

 private:
  Bytes slice_bytes(Count channels) const {
    return bytes_of(m_layer.data, channels) * m_geometry.extent().z;
  }
  Count bucket_values() const { return m_geometry.bucket_elements(m_sizes.blocks); }
  Bytes bucket_bytes(ElementType type) const {
    const bool is_own = m_kernel.method == kernels::SparseMethod::GradA;
    return bytes_of(type, bucket_values()) +
           bytes_of(meta_info_type, is_own ? m_sizes.gradient_words : m_sizes.words);
  }

  Cycles testing(Cycles own) const {
    return m_machine.tile.launch_cycles + own + m_prices.exchange(Cycles(1));
  }

  Cycles shifting(Bytes bytes) const { return m_prices.exchange(m_prices.streaming(bytes)); }

  /// An operand that is spread over `users` tiles, each of which needs all of it.
  struct Shared {
    Bytes bytes;
    Count users = 1;
    bool by_neighbours = false;
  };

  /// An operand that all the partitions of an axis need.
  Shared shared_along(Axis axis, Bytes bytes) const {
    return {bytes, m_parts.*axis, m_geometry.is_on_consecutive_tiles(axis, m_pass)};
  }

  Cycles gathering(std::initializer_list<Shared> operands) const {
    Cycles streaming;
    CorrectedPrices::Copies own;
    for (const auto& [bytes, users, by_neighbours] : operands) {
      if (users > 1) {
        const Bytes part(ceil_div(bytes.count(), users));
        const bool is_paired = by_neighbours && users % 2 == 0 && users > 2;
        const Count speedup = is_paired ? m_prices.fabric().neighbour_speedup() : 1;
        streaming += m_prices.streaming(Bytes((users == 2 ? part : bytes).count() / speedup));
        own = {own.descriptors + 1, 0, own.aligned + part};
      }
    }
    return own.descriptors == 0 ? Cycles(0) : m_prices.exchange(streaming) + m_prices.copying(own);
  }

  Cycles launching() const {
    return m_machine.tile.launch_cycles + Cycles(kernels::supervisor_loop(m_kernel.method).entry);
  }

  /// The first compute: clearing the partials, and processing the buckets of the fullest cell.
  Cycles first_compute(Count partials) const {
    constexpr Count clearing_entry = 12;
    const Count stores = ceil_div(bytes_of(m_partials, partials).count(),
                                  m_workers * m_machine.tile.store_bytes.count());
    const Count entries = std::min(ceil_div(m_fullest.entries, m_parts.z), m_sizes.blocks);
    const Count buckets =
        m_pass == Pass::GradWeights ? m_parts.z : std::min(m_parts.z, m_fullest.entries);
    return launching() + m_prices.tile().clocks(clearing_entry + stores) +
           m_subgroups.price(entries) * buckets;
  }

  /// Adds the propagation loops. A visit has one compute for each part of the batch, and `exchange`
  /// is the cost of the exchange before each compute.
  void add_propagation(PassPrice& price, Cycles exchange, Bytes along_y, Bytes along_x) const {
    constexpr Cycles skipping{64};  // Skipping a bucket's own subgroup, and its end marker.
    const Count visits = m_spill.reach.x * m_spill.reach.y - 1;
    if (visits == 0) {
      return;
    }
    const Count x_shifts = m_spill.reach.x - 1;
    const Count y_shifts = m_parts.y > 1 ? visits : 0;
    price.control += testing(kernels::supervisor_cycles(kernels::LoopTest::Toggle)) *
                         (2 * (x_shifts + y_shifts)) +
                     testing(kernels::supervisor_cycles(kernels::LoopTest::Bitmap)) * x_shifts;
    price.propagation += shifting(along_y) * y_shifts + shifting(along_x) * x_shifts +
                         (exchange + launching() + skipping) * (visits * m_parts.z);
    const Count busy_visits = expected_distinct(visits, ceil_div(m_spill.subgroups, m_parts.z));
    price.propagation += m_subgroups.price(m_spill.largest) * (busy_visits * m_parts.z);
  }

  /// Adds the propagation loops of a pass that shifts its buckets, along z as well as x and y.
  void add_bucket_propagation(PassPrice& price, Bytes bucket) const {
    const Count z_shifts = m_parts.z > 1 ? (m_spill.reach.x * m_spill.reach.y - 1) * m_parts.z : 0;
    price.control +=
        testing(kernels::supervisor_cycles(kernels::LoopTest::Toggle)) * (2 * z_shifts);
    add_propagation(price, m_parts.z > 1 ? shifting(bucket) : Cycles(0), bucket, bucket);
  }

  /// A compute set of strided reduction vertices, each with so many columns and rows.
  Cycles summing(Count columns, Count rows) const {
    constexpr Count entry = 10;
    const Count per_vector = m_partials == ElementType::Half ? 11 : 8;
    const Count vectors = ceil_div(columns, lanes_of(m_partials));
    const TilePrices& tile = m_prices.tile();
    return tile.worker_vertices(
        entry + vectors * (per_vector + tile.accumulating(rows * vector_word_bytes)), m_workers);
  }

  /// Adds a middle stage of the reduction. Each tile takes about sqrt(depth) rows, its workers
  /// share them, and one worker adds up their sums. Returns the depth that is left.
  Count add_middle_stage(PassPrice& price, Count partials, Count depth) const {
    const auto rows = static_cast<Count>(std::sqrt(static_cast<double>(depth)));
    const Count columns = ceil_div(partials, rows);
    const Count workers = std::clamp<Count>(rows / 2 - 1, 1, m_workers);
    price.reduce_exchange += shifting(bytes_of(m_partials, partials));
    price.reduce += summing(columns, ceil_div(rows, workers)) + summing(columns, workers);
    return ceil_div(depth, rows);
  }

  /// Prices the reduction as its planner builds it, with whole grains of outputs on each tile.
  void correct_reduction(PassPrice& price, Count partials, Count depth) const {
    constexpr Count grain = 8;
    const Count outputs = std::min(round_up(ceil_div(partials, depth), grain), partials);
    const Bytes own = bytes_of(m_partials, outputs);
    price.reduce_exchange = price.reduce = Cycles(0);
    Bytes sent = bytes_of(m_partials, partials) - own;
    if (depth > reduction::deepest_final_stage &&
        !reduction::is_shallow_and_wide(depth, m_geometry.buckets(), m_machine.tiles)) {
      depth = add_middle_stage(price, partials, depth);
      sent = own * depth;
    }
    price.reduce_exchange += shifting(std::max(sent, own * (depth - 1)));
    price.reduce += m_prices.copying({1, 0, own}) + summing(ceil_div(outputs, m_workers), depth);
  }

  void correct_product(PassPrice& price) const {
    const Xyz extent = m_geometry.extent();
    const bool is_forward = m_pass == Pass::Forward;
    const Count partials = checked_product(is_forward ? extent.x : extent.y, extent.z);
    const Count depth = is_forward ? m_parts.y : m_parts.x;
    const Bytes bucket = bucket_bytes(m_layer.data);
    const Shared dense = is_forward ? shared_along(&Xyz::x, slice_bytes(extent.y))
                                    : shared_along(&Xyz::y, slice_bytes(extent.x));
    price.transpose += price.transpose > Cycles(0) ? m_prices.copying({1}) : Cycles(0);
    price.exchange = gathering({dense, shared_along(&Xyz::z, bucket * m_parts.z)});
    price.multiply = first_compute(partials);
    add_bucket_propagation(price, bucket);
    const Bytes partial_bytes = bytes_of(m_partials, partials);
    if (depth > 1) {
      correct_reduction(price, partials, depth);
    }
    const Bytes fetched =
        (dense.users > 1 ? dense.bytes : Bytes(0)) + bucket * (m_parts.z > 1 ? m_parts.z : 0);
    price.temp_bytes = (depth > 1 || m_partials != m_layer.data ? partial_bytes : Bytes(0)) +
                       std::max(fetched + bucket * (m_spill.entries > 0 ? 2 : 0),
                                depth > 1 ? partial_bytes : Bytes(0));
  }

  void correct_gradient(PassPrice& price) const {
    const bool buckets_move = m_geometry.choice.buckets_move;
    const Bytes by_row = slice_bytes(m_geometry.extent().x);
    const Bytes by_column = slice_bytes(m_geometry.extent().y);
    price.exchange = gathering({shared_along(&Xyz::y, by_row), shared_along(&Xyz::x, by_column)});
    price.multiply = first_compute(bucket_values()) + launching() * (m_parts.z - 1);
    if (buckets_move) {
      const Bytes bucket = bucket_bytes(m_partials);
      const Count shifts = m_parts.z > 1 ? m_parts.z : 0;
      const Count return_shifts = (m_spill.reach.x > 1 ? m_parts.x - m_spill.reach.x + 1 : 0) +
                                  (m_spill.reach.y > 1 ? m_parts.y - m_spill.reach.y + 1 : 0);
      price.move = shifting(bucket) * shifts;
      price.control += testing(kernels::supervisor_cycles(kernels::LoopTest::Toggle)) *
                       (2 * (shifts + return_shifts));
      price.propagation += shifting(bucket) * return_shifts;
      add_bucket_propagation(price, bucket);
      return;
    }
    if (!m_geometry.uses_forward_tiles(m_pass)) {
      price.exchange += shifting(bytes_of(meta_info_type, m_sizes.words));
    }
    const bool is_paired =
        m_geometry.is_on_consecutive_tiles(&Xyz::z, m_pass) && m_parts.z % 2 == 0;
    const Count speedup = is_paired ? m_prices.fabric().neighbour_speedup() : 1;
    const Cycles broadcast = m_parts.z == 1
                                 ? Cycles(0)
                                 : shifting(Bytes((by_row + by_column).count() / speedup)) +
                                       m_prices.copying({2, 0, by_row + by_column});
    price.move = broadcast * m_parts.z;
    add_propagation(price, broadcast, by_column, by_row);
  }

  const Geometry& m_geometry;
  const Layer& m_layer;
  const Xyz& m_parts;
  Pass m_pass;
  const Machine& m_machine;
  const CorrectedPrices& m_prices;
  Count m_workers;
  ElementType m_partials;
  kernels::SparseKernel m_kernel;
  BucketSizes m_sizes;
  CellCount m_fullest;
  SubgroupPrices m_subgroups;
  Spill m_spill;
};

}  // namespace

PassPricer corrected_pricer(const Pattern& pattern, const Machine& machine) {
  const auto counts = std::make_shared<CellCounts>(pattern, machine.tiles);
  return [counts, fullest_group = pattern.entries_of_fullest_group(), &machine,
          prices = CorrectedPrices(machine)](const Geometry& geometry, Pass pass) {
    return CorrectedPricer(geometry, pass, counts->of(geometry), fullest_group, machine, prices)
        .price();
  };
}

}  // namespace tilesim::compiler::sparse
