// A gather in up to three stages. Each tile slices the rows that it holds into a buffer with room
// for all its lookups. If the rows are split, the candidates meet and the right one is selected.
// The slices, which lie in strips of columns, are then placed row by row.
#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/ops/lookup.hpp"
#include "models/compiler/planners/exchange_price.hpp"
#include "models/compiler/planners/lookup/grid.hpp"
#include "models/kernels/indexed.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace lookup {
namespace {

constexpr const char* indices_phase = "indices";
constexpr const char* slice_phase = "slice";
constexpr const char* select_phase = "select";
constexpr const char* place_phase = "place";

/// Adds the price of an exchange that brings a tile `bytes`, and of the copy that unpacks them if
/// their runs are short.
void add_move(Estimate& estimate, const char* phase, Bytes bytes, Bytes run,
              const ExchangePrices& prices) {
  prices.add_exchange(estimate.cycles, phase, bytes);
  if (!prices.fabric().sends_runs_of(run)) {
    estimate.cycles.add(phase, Activity::Rearranging, prices.copying_in_pieces(bytes, run.count()));
  }
}

Estimate gather_price(const Problem& problem, const Part& part, const PlanTarget& target,
                      const ExchangePrices& prices) {
  const TilePrices tile(target.machine.tile);
  const auto loop = kernels::IndexedLoop::of(kernels::IndexedLoop::Move::Slice, problem.type,
                                             part.outer * part.inner, part.inner);
  const Bytes indices = bytes_of(problem.index_type, part.lookups);
  Estimate estimate{{}, indices + bytes_of(problem.type, part.slice_elements())};
  prices.add_exchange(estimate.cycles, indices_phase, indices);
  const auto share =
      kernels::IndexedShare::of(kernels::IndexedLoop::Move::Slice, problem.type,
                                part.outer * part.inner, part.inner, part.lookups, tile.workers());
  estimate.cycles.add(slice_phase, Activity::Kernels,
                      tile.supervisor_vertex(share.cycles(part.lookups, part.rows, problem.rows)));
  Count held = part.lookups;  // The slices that a tile has before they are placed.
  if (const Count row_parts = ceil_div(problem.rows, part.rows); row_parts > 1) {
    held = ceil_div(part.lookups, row_parts);
    const Bytes candidates = bytes_of(problem.type, row_parts * part.outer * held * part.inner);
    add_move(estimate, select_phase, candidates, bytes_of(problem.type, held * part.inner), prices);
    const Count selected = ceil_div(held, tile.workers());
    estimate.cycles.add(select_phase, Activity::Kernels,
                        tile.supervisor_vertex(loop.cycles(selected, selected)));
    estimate.temp_bytes += candidates;
  }
  const Bytes run =
      bytes_of(problem.type, part.inner < problem.inner ? part.inner : held * part.inner);
  add_move(estimate, place_phase, bytes_of(problem.type, part.outer * held * part.inner), run,
           prices);
  return estimate;
}

class LookupPlan final : public OpPlan {
 public:
  LookupPlan(const PlanRequest& request, const PlanTarget& target) {
    const auto& op = dynamic_cast<const Lookup&>(*request.operation);
    const TensorTypes& inputs = op.input_types();
    m_problem = Problem::of(inputs, op.attributes().indexing.axis);
    m_expected = shared_indices(op.attributes().indexing.expected);
    const ExchangePrices prices(target.machine);
    m_part = best_part(m_problem, target, true, [&](const Part& part) {
      Estimate price = gather_price(m_problem, part, target, prices);
      if (part.lookups < m_problem.lookups) {
        // The tiles that share rows each need a copy. The layout pass makes and prices it.
        const Bytes copy = bytes_of(m_problem.type, part.table_elements());
        add_move(price, "rearrange", copy, bytes_of(m_problem.type, part.inner), prices);
        price.temp_bytes += copy;
      }
      return price;
    });
    estimate = gather_price(m_problem, m_part, target, prices);
    m_cells = cells_of(m_problem, m_part, target.tiles);
    compute_sets = row_parts() > 1 ? 2 : 1;
    members.push_back(
        {{table_requirement(inputs.front(), target.tiles),
          {or_linear(request.inputs[indices_input], inputs[indices_input], target.tiles)}},
         {share(row_aligned_layout(op.result_types().front(), target.tiles))},
         {{"row_parts", row_parts()},
          {"lookup_parts", ceil_div(m_problem.lookups, m_part.lookups)},
          {"tiles", std::ssize(m_cells)}}});
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    const Tensor indices = sent_indices(own.inputs[indices_input], builder);
    Tensor slices = sliced(own.inputs.front(), indices, builder);
    if (row_parts() > 1) {
      slices = selected(slices, indices, builder);
    }
    const SharedLayout& result = members.front().results.front();
    own.results = {builder.add_tensor(result, m_problem.type, builder.tensor_storage(own.name))};
    slices.layout = share(reshaped(*slices.layout, result->shape));
    rearrange(builder, slices, own.results.front(), place_phase);
  }

 private:
  Count row_parts() const { return ceil_div(m_problem.rows, m_part.rows); }

  /// A cell's box in the tensor of candidates.
  Box candidates_of(const Cell& cell) const {
    const Count part = cell.rows.begin / m_part.rows;
    return {{part, part + 1}, cell.outer, cell.lookups, cell.inner};
  }

  InputRequirement table_requirement(const TensorType& table, TileSet tiles) const {
    InputRequirement wanted{
        .layout = share(reshaped(table_layout(m_problem, m_cells), table.shape)), .priced = true};
    if (m_part.lookups < m_problem.lookups) {
      wanted.storage_layout = [table, tiles] { return share(linear_layout(table, tiles)); };
    }
    return wanted;
  }

  /// Sends each tile the indices of its lookups.
  Tensor sent_indices(Tensor given, Builder& builder) const {
    Layout layout{{m_problem.lookups}, {}, {}};
    for (const Cell& cell : m_cells) {
      add_row_major(layout, cell.tile, {cell.lookups});
    }
    given.layout = share(reshaped(*given.layout, layout.shape));
    Tensor sent = builder.add_tensor(share(std::move(layout)), given.type,
                                     builder.temporary_storage("indices", Purpose::ExchangeBuffer));
    rearrange(builder, given, sent, indices_phase);
    return sent;
  }

  /// Has each tile copy the rows that it holds. Returns these candidates, as [row parts, outer,
  /// lookups, inner].
  Tensor sliced(const Tensor& table, const Tensor& indices, Builder& builder) const {
    Layout layout{{row_parts(), m_problem.outer, m_problem.lookups, m_problem.inner}, {}, {}};
    Layout slices{};
    for (const Cell& cell : m_cells) {
      add_row_major(layout, cell.tile, candidates_of(cell));
      add_row_major(slices, cell.tile, {cell.outer, cell.lookups, cell.inner});
    }
    Tensor candidates = builder.add_tensor(share(std::move(layout)), table.type,
                                           builder.temporary_storage("candidates"));
    const Layout rows = table_layout(m_problem, m_cells);
    std::vector<Launch> launches;
    for (std::size_t i = 0; i < m_cells.size(); ++i) {
      const kernels::IndexedBlock block{table.variables[i], rows.pieces[i], candidates.variables[i],
                                        slices.pieces[i]};
      kernels::IndexedTask task{.move = kernels::IndexedLoop::Move::Slice,
                                .type = table.type,
                                .axis = 1,
                                .rows = m_problem.rows,
                                .indices = indices.variables[i],
                                .lookups = m_cells[i].lookups,
                                .blocks = {block},
                                .expected = m_expected};
      launches.push_back({m_cells[i].tile, kernels::make_vertex(std::move(task))});
    }
    builder.compute(slice_phase, std::move(launches));
    return candidates;
  }

  /// Keeps the right candidate for each lookup. The tiles that split the rows share out their
  /// lookups, and each receives all the candidates for its share.
  Tensor selected(const Tensor& candidates, const Tensor& indices, Builder& builder) const {
    Layout gathered{candidates.layout->shape, {}, {}};
    Layout kept{{m_problem.outer, m_problem.lookups, m_problem.inner}, {}, {}};
    std::vector<Region> own_indices;
    for (std::size_t i = 0; i < m_cells.size(); ++i) {
      const Cell& cell = m_cells[i];
      const Interval lookups = part_of(cell.lookups, 1, row_parts(), cell.rows.begin / m_part.rows);
      if (!lookups.empty()) {
        add_row_major(gathered, cell.tile, {{0, row_parts()}, cell.outer, lookups, cell.inner});
        add_row_major(kept, cell.tile, {cell.outer, lookups, cell.inner});
        own_indices.push_back(
            {indices.variables[i], lookups.begin - cell.lookups.begin, lookups.size()});
      }
    }
    const ElementType type = m_problem.type;
    const Tensor received =
        builder.add_tensor(share(std::move(gathered)), type,
                           builder.temporary_storage("candidates", Purpose::ExchangeBuffer));
    rearrange(builder, candidates, received, select_phase);
    Tensor slices =
        builder.add_tensor(share(std::move(kept)), type, builder.temporary_storage("slices"));
    std::vector<Launch> launches;
    for (std::size_t i = 0; i < own_indices.size(); ++i) {
      const Box& box = slices.layout->pieces[i].box;
      const kernels::SelectTask task{.type = type,
                                     .rows = m_problem.rows,
                                     .rows_per_part = m_part.rows,
                                     .outer = box[0].size(),
                                     .lookups = box[1].size(),
                                     .inner = box[2].size(),
                                     .indices = own_indices[i],
                                     .candidates = received.variables[i],
                                     .slices = slices.variables[i]};
      launches.push_back({slices.layout->buffers[i].tile, kernels::make_vertex(task)});
    }
    builder.compute(select_phase, std::move(launches));
    return slices;
  }

  Problem m_problem;
  Part m_part;
  std::vector<Cell> m_cells;
  std::shared_ptr<const std::vector<Count>> m_expected;
};

}  // namespace
}  // namespace lookup

PlanCandidates plan_lookup(PlanRequests requests, const PlanTarget& target) {
  return sole_candidate(std::make_shared<lookup::LookupPlan>(requests.front(), target));
}

}  // namespace tilesim::compiler
