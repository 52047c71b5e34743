// A scatter works on its table in any layout. Each piece of the table gets all the indices, and its
// own columns of all the slices.
#include <map>

#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/builder/router.hpp"
#include "models/compiler/ops/lookup.hpp"
#include "models/compiler/planners/exchange_price.hpp"
#include "models/compiler/planners/lookup/grid.hpp"
#include "models/kernels/indexed.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace lookup {
namespace {

constexpr const char* send_phase = "exchange";
constexpr const char* update_phase = "update";

/// What one tile receives and does, over its pieces of the table.
struct UpdateLoad {
  Count elements = 0;
  Count worker_cycles = 0;
};

/// For each tile, the positions of its pieces in the table's layout.
using PiecesByTile = std::map<TileId, std::vector<std::size_t>>;

class ScatterPlan final : public OpPlan {
 public:
  ScatterPlan(const PlanRequest& request, const PlanTarget& target)
      : m_op(dynamic_cast<const Scatter&>(*request.operation)),
        m_axis(m_op.attributes().indexing.axis),
        m_problem(Problem::of(m_op.input_types(), m_op.attributes().indexing.axis)),
        m_tile(target.machine.tile),
        m_prices(target.machine) {
    const SharedLayout table = table_layout_for(request, target);
    estimate = price_of(*table);
    m_strips = strips_for(*table);
    if (m_strips) {
      const Bytes bytes = bytes_of(m_problem.type, most_on_a_tile(*m_strips));
      m_prices.add_exchange(estimate.cycles, send_phase, bytes);
      estimate.temp_bytes += bytes;
    }
    compute_sets = 1;
    members.push_back({{{.layout = table, .overwritten = true, .priced = true}}, {table}, {}});
    for (std::size_t input = indices_input; input < request.inputs.size(); ++input) {
      members.front().inputs.push_back(
          {or_linear(request.inputs[input], m_op.input_types()[input], target.tiles)});
    }
    const bool keeps_layout = !request.inputs.front() || table == request.inputs.front();
    members.front().facts = {{"in_place", request.is_last_use.front() && keeps_layout}};
    members.front().in_place_of = 0;
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    const Tensor& table = own.inputs.front();
    Layout indices_layout{{m_problem.lookups}, {}, {}};
    Layout slices_layout{m_op.input_types().back().shape, {}, {}};
    PiecesByTile pieces_by_tile;
    for (std::size_t i = 0; i < table.layout->pieces.size(); ++i) {
      const Piece& piece = table.layout->pieces[i];
      const TileId tile = table.layout->buffers[piece.buffer].tile;
      pieces_by_tile[tile].push_back(i);
      Box box = piece.box;
      box[m_axis] = {0, m_problem.lookups};
      add_row_major(slices_layout, tile, box);
    }
    for (const auto& [tile, pieces] : pieces_by_tile) {
      add_row_major(indices_layout, tile, {{0, m_problem.lookups}});
    }
    const Tensor given = in_strips(own.inputs.back(), builder);
    Router router(builder);
    const Tensor indices =
        sent(own.inputs[indices_input], std::move(indices_layout), router, builder);
    const Tensor slices = sent(given, std::move(slices_layout), router, builder);
    std::move(router).emit(send_phase, send_phase);

    builder.compute(update_phase, launches_of(pieces_by_tile, table, indices, slices));
    own.results = {table};
  }

 private:
  kernels::IndexedLoop::Move move() const {
    return m_op.attributes().adds ? kernels::IndexedLoop::Move::Add
                                  : kernels::IndexedLoop::Move::Set;
  }

  /// One vertex for each tile. `indices` has a buffer for each tile, and `slices` one for each
  /// piece.
  std::vector<Launch> launches_of(const PiecesByTile& pieces_by_tile, const Tensor& table,
                                  const Tensor& indices, const Tensor& slices) const {
    kernels::IndexedTask task{.move = move(),
                              .type = table.type,
                              .axis = m_axis,
                              .rows = m_problem.rows,
                              .lookups = {0, m_problem.lookups},
                              .expected = shared_indices(m_op.attributes().indexing.expected)};
    std::vector<Launch> launches;
    for (const auto& [tile, pieces] : pieces_by_tile) {
      task.indices = indices.variables[launches.size()];
      task.blocks.clear();
      for (const std::size_t i : pieces) {
        const Piece& piece = table.layout->pieces[i];
        task.blocks.push_back(
            {table.variables[piece.buffer], piece, slices.variables[i], slices.layout->pieces[i]});
      }
      launches.push_back({tile, kernels::make_vertex(task)});
    }
    return launches;
  }

  /// Adds a buffer with this layout, and queues the copy of `from` into it.
  static Tensor sent(const Tensor& from, Layout layout, Router& router, Builder& builder) {
    Tensor to = builder.add_tensor(share(std::move(layout)), from.type,
                                   builder.temporary_storage("updates", Purpose::ExchangeBuffer));
    router.add_wave(copies_between(from, to));
    return to;
  }

  /// The layout of an intermediate copy of the slices, or null if that is not worth a sync. The
  /// tiles that hold the same columns all need the same part of every slice. With many slices, that
  /// would be a short message from every tile to each of them. So each first collects a strip of
  /// those columns, and then sends it whole to the others.
  SharedLayout strips_for(const Layout& table) const {
    constexpr Count least_lookups = 256;
    constexpr std::size_t least_sharers = 4;
    std::map<std::vector<Interval>, std::vector<const Piece*>> by_columns;
    for (const Piece& piece : table.pieces) {
      std::vector<Interval> columns(piece.box.begin(), piece.box.end());
      columns[m_axis] = {};
      by_columns[columns].push_back(&piece);
    }
    Layout strips{m_op.input_types().back().shape, {}, {}};
    Count covered = 0;
    for (const auto& [columns, sharers] : by_columns) {
      const Count length = ceil_div(m_problem.lookups, std::ssize(sharers));
      for (Count i = 0; i * length < m_problem.lookups; ++i) {
        Box box = sharers[i]->box;
        box[m_axis] = {i * length, std::min((i + 1) * length, m_problem.lookups)};
        add_row_major(strips, table.buffers[sharers[i]->buffer].tile, box);
        covered += volume(box);
      }
    }
    // Pieces whose columns overlap only in part form no strips.
    const bool is_worthwhile = m_problem.lookups >= least_lookups &&
                               table.pieces.size() >= least_sharers * by_columns.size() &&
                               covered == element_count(strips.shape);
    return is_worthwhile ? share(std::move(strips)) : nullptr;
  }

  Tensor in_strips(const Tensor& slices, Builder& builder) const {
    if (!m_strips) {
      return slices;
    }
    Tensor strips = builder.add_tensor(
        m_strips, slices.type, builder.temporary_storage("strips", Purpose::ExchangeBuffer));
    rearrange(builder, slices, strips, send_phase);
    return strips;
  }

  /// The table's layout. It keeps its current one, unless moving it into the scatter's own grid is
  /// quicker or saves much memory.
  SharedLayout table_layout_for(const PlanRequest& request, const PlanTarget& target) const {
    const Part part = best_part(m_problem, target, false, [&](const Part& tried) {
      return price_of(load_of(tried.rows, tried.outer * tried.inner, tried.inner));
    });
    SharedLayout own =
        share(reshaped(table_layout(m_problem, cells_of(m_problem, part, target.tiles)),
                       m_op.input_types().front().shape));
    const SharedLayout& placed = request.inputs.front();
    if (!placed) {
      return own;
    }
    // The op that gave the table its layout is likely to want it back, so both moves are priced.
    Estimate moved = price_of(*own);
    m_prices.add_rearrangement(moved, "", *placed, *own, m_problem.type, CostModel::Corrected);
    m_prices.add_rearrangement(moved, "", *own, *placed, m_problem.type, CostModel::Corrected);
    // If the table lies in wide blocks, each tile needs a large buffer for its columns of the
    // slices.
    constexpr Count large_buffers_in_memory = 8;
    const Estimate staying = price_of(*placed);
    const Bytes saved = staying.temp_bytes - price_of(*own).temp_bytes -
                        bytes_of(m_problem.type, most_on_a_tile(*own));
    if (moved.cycles.total() < staying.cycles.total() ||
        saved * large_buffers_in_memory > target.machine.tile.memory) {
      return own;
    }
    return request.is_last_use.front() ? placed : without_padding(placed);
  }

  /// The load of a piece with `rows` rows of `elements` elements each, in contiguous runs of `run`.
  UpdateLoad load_of(Count rows, Count elements, Count run) const {
    const auto share = kernels::IndexedShare::of(move(), m_problem.type, elements, run,
                                                 m_problem.lookups, m_tile.workers());
    return {checked_product(elements, m_problem.lookups),
            share.cycles(m_problem.lookups, rows, m_problem.rows)};
  }

  Estimate price_of(const UpdateLoad& busiest) const {
    Estimate price{{},
                   bytes_of(m_problem.type, busiest.elements) +
                       bytes_of(m_problem.index_type, m_problem.lookups)};
    m_prices.add_exchange(price.cycles, send_phase, price.temp_bytes);
    price.cycles.add(update_phase, Activity::Kernels,
                     m_tile.supervisor_vertex(busiest.worker_cycles));
    return price;
  }

  Estimate price_of(const Layout& table) const {
    std::map<TileId, UpdateLoad> by_tile;
    UpdateLoad busiest;
    for (const Piece& piece : table.pieces) {
      const auto [elements, run] = kernels::slice_size_and_run(piece, m_axis);
      const UpdateLoad added = load_of(piece.box[m_axis].size(), elements, run);
      UpdateLoad& load = by_tile[table.buffers[piece.buffer].tile];
      load = {load.elements + added.elements, load.worker_cycles + added.worker_cycles};
      busiest = {std::max(busiest.elements, load.elements),
                 std::max(busiest.worker_cycles, load.worker_cycles)};
    }
    return price_of(busiest);
  }

  const Scatter& m_op;
  std::size_t m_axis;
  Problem m_problem;
  TilePrices m_tile;
  ExchangePrices m_prices;
  SharedLayout m_strips;
};

}  // namespace
}  // namespace lookup

PlanCandidates plan_scatter(PlanRequests requests, const PlanTarget& target) {
  return sole_candidate(std::make_shared<lookup::ScatterPlan>(requests.front(), target));
}

}  // namespace tilesim::compiler
