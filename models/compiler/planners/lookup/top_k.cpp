// A top-k sees its input as lines along its axis, which are divided among the tiles. If there are
// few lines, each is cut into parts, and a second stage merges the largest elements of the parts.
#include "models/compiler/ops/top_k.hpp"

#include <numeric>

#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/builder/router.hpp"
#include "models/compiler/planners/cut_into.hpp"
#include "models/compiler/planners/exchange_price.hpp"
#include "models/compiler/planners/lookup/grid.hpp"
#include "models/kernels/top_k.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace lookup {
namespace {

constexpr const char* search_phase = "search";
constexpr const char* merge_phase = "merge";

/// Turns a layout of [lines, length] into one of a tensor whose lines run along `axis`.
SharedLayout along_axis(const Layout& lines, Shape shape, Count axis) {
  std::rotate(shape.begin() + axis, shape.begin() + axis + 1, shape.end());
  std::vector<Count> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + axis, order.end() - 1, order.end());
  return share(transposed(reshaped(lines, shape), order));
}

class TopKPlan final : public OpPlan {
 public:
  TopKPlan(const TopK& op, const PlanTarget& target)
      : m_input(op.input_types().front()),
        m_k(op.attributes().k),
        m_length(m_input.shape[op.attributes().axis]),
        m_lines(m_input.elements() / m_length),
        m_tiles(target.tiles) {
    const ExchangePrices prices(target.machine);
    const TilePrices tile(target.machine.tile);
    m_parts = best_parts(tile, prices);
    estimate = price_of(m_parts, tile, prices);
    compute_sets = m_parts > 1 ? 2 : 1;
    const Count axis = op.attributes().axis;
    const SharedLayout result =
        along_axis(lines_layout(m_k, 1), op.result_types().front().shape, axis);
    members.push_back({{{.layout = along_axis(lines_layout(m_length, m_parts), m_input.shape, axis),
                         .priced = true}},
                       {result, result},
                       {{"parts", m_parts}}});
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    const SharedLayout& layout = members.front().results.front();
    own.results = {builder.add_tensor(layout, m_input.element, builder.tensor_storage(own.name)),
                   builder.add_tensor(layout, ElementType::Int, builder.tensor_storage(own.name))};
    const std::vector<Tensor> input{
        {share(lines_layout(m_length, m_parts)), m_input.element, own.inputs.front().variables}};
    if (m_parts == 1) {
      search(search_phase, input, own.results, builder);
      return;
    }
    const std::vector<Tensor> candidates = add_candidates(m_parts, builder);
    search(search_phase, input, candidates, builder);
    const std::vector<Tensor> received = add_candidates(1, builder);
    Router router(builder);
    router.add_wave(copies_between(candidates.front(), received.front()));
    router.add_wave(copies_between(candidates.back(), received.back()));
    std::move(router).emit(merge_phase, merge_phase);
    search(merge_phase, received, own.results, builder);
  }

 private:
  Count lines_per_tile(Count parts) const { return ceil_div(m_lines, m_tiles.size / parts); }

  /// The layout of [lines, length], with each line cut into `parts` parts on different tiles.
  Layout lines_layout(Count length, Count parts) const {
    Layout layout{{m_lines, length}, {}, {}};
    for (const Interval lines : cut_into(m_lines, lines_per_tile(parts))) {
      for (Count part = 0; part < parts; ++part) {
        add_row_major(layout, m_tiles.at(std::ssize(layout.buffers)),
                      {lines, part_of({0, length}, 1, parts, part)});
      }
    }
    return layout;
  }

  /// The quickest number of parts. The input's move to its tiles counts here, but not in the
  /// estimate, to which the layout pass adds it.
  Count best_parts(const TilePrices& tile, const ExchangePrices& prices) const {
    const auto cycles_with = [&](Count parts) {
      const Count elements = lines_per_tile(parts) * ceil_div(m_length, parts);
      return prices.streaming(bytes_of(m_input.element, elements)) +
             price_of(parts, tile, prices).cycles.total();
    };
    const Count most = std::min(m_length / m_k, m_tiles.size);
    return std::ranges::min(useful_splits(m_length, most), {}, cycles_with);
  }

  Estimate price_of(Count parts, const TilePrices& tile, const ExchangePrices& prices) const {
    const auto searching = [&](Count lines, Count length) {
      return tile.supervisor_vertex(kernels::top_k_entry_bundles +
                                    ceil_div(lines, tile.workers()) *
                                        kernels::top_k_line_cycles(length, m_k));
    };
    Estimate price;
    const Count length = ceil_div(m_length, parts);
    price.cycles.add(search_phase, Activity::Kernels, searching(lines_per_tile(parts), length));
    if (parts > 1) {
      price.temp_bytes =
          Bytes(size_of(m_input.element) + word_bytes) * (lines_per_tile(1) * parts * m_k);
      prices.add_exchange(price.cycles, merge_phase, price.temp_bytes);
      price.cycles.add(merge_phase, Activity::Rearranging, tile.copy_call());
      price.cycles.add(merge_phase, Activity::Kernels, searching(lines_per_tile(1), parts * m_k));
    }
    return price;
  }

  /// Adds tensors for the values and the indices of every part's k largest elements. Each line lies
  /// on `tiles` tiles.
  std::vector<Tensor> add_candidates(Count tiles, Builder& builder) const {
    const SharedLayout layout = share(lines_layout(m_parts * m_k, tiles));
    return {builder.add_tensor(layout, m_input.element, builder.temporary_storage("candidates")),
            builder.add_tensor(layout, ElementType::Int, builder.temporary_storage("candidates"))};
  }

  /// Emits a search for the k largest elements of each line. `from` and `to` each list the values
  /// and then their indices. The first stage has no indices in `from`.
  void search(const char* phase, std::span<const Tensor> from, std::span<const Tensor> to,
              Builder& builder) const {
    const Layout& layout = *from.front().layout;
    std::vector<Launch> launches;
    for (std::size_t i = 0; i < layout.pieces.size(); ++i) {
      const Box& box = layout.pieces[i].box;
      const kernels::TopKTask task{
          .type = m_input.element,
          .lines = box[0].size(),
          .length = box[1].size(),
          .k = m_k,
          .values = from.front().variables[i],
          .indices = from.size() > 1 ? std::optional(from.back().variables[i]) : std::nullopt,
          .first_index = box[1].begin,
          .largest = to.front().variables[i],
          .largest_indices = to.back().variables[i]};
      launches.push_back({layout.buffers[i].tile, kernels::make_vertex(task)});
    }
    builder.compute(phase, std::move(launches));
  }

  TensorType m_input;
  Count m_k;
  Count m_length;
  Count m_lines;
  TileSet m_tiles;
  Count m_parts = 1;  ///< The number of parts of each line.
};

}  // namespace
}  // namespace lookup

PlanCandidates plan_top_k(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const TopK&>(*requests.front().operation);
  return sole_candidate(std::make_shared<lookup::TopKPlan>(op, target));
}

}  // namespace tilesim::compiler
