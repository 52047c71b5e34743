#include "models/compiler/planners/conv/pool_gradient.hpp"

#include <algorithm>

#include "models/compiler/builder/slices.hpp"
#include "models/compiler/planners/conv/cost.hpp"
#include "models/compiler/planners/conv/pool_gradient_price.hpp"
#include "models/compiler/planners/search_helpers.hpp"
#include "models/kernels/pool_gradient.hpp"

namespace tilesim::compiler::conv {
namespace {

/// The part of an image that a tile stores, as one buffer.
Piece brick_piece(const Box& box, Count block) {
  const Count row = block * box[3].size();
  const Count sample = row * box[2].size();
  return {box,
          0,
          0,
          {{sample}, Stride::in_blocks(1, block, sample * box[0].size(), box[1]), {row}, {block}}};
}

class PoolGradientPlan final : public OpPlan {
 public:
  PoolGradientPlan(const Layer& layer, const Split& parts, Estimate price, TileSet tiles)
      : m_layer(layer), m_parts(parts), m_block(pool_channel_block(layer)), m_tiles(tiles) {
    const auto own_pixels = [](const kernels::Slide& /*slide*/, Interval pixels) { return pixels; };
    const SharedLayout result = laid_out(image_shape(layer), own_pixels, m_result_slices);
    OpLayouts& layouts = members.emplace_back(
        OpLayouts{{},
                  {result},
                  {{"form", std::string("windowed")},
                   {"grains", std::vector<Count>{m_block, 1, 1}},
                   {"partition",
                    std::vector<Count>{parts.batch, parts.groups, 1, 1, parts.rows, parts.columns}},
                   {"tiles", bricks()}}});
    const TensorType dy = result_of(layer);
    layouts.inputs.push_back(
        {.layout = laid_out(dy.shape, kernels::windows_touching, m_gradient_slices),
         .padded = true,
         .storage_layout = [this] { return stored_gradient(); },
         .phase = phase::halo});
    if (layer.function == kernels::WindowFunction::Max) {
      layouts.inputs.push_back({.layout = laid_out(result->shape, kernels::halo_of, m_image_slices),
                                .padded = true,
                                .storage_layout = [result] { return SharedLayout(result); },
                                .phase = phase::halo});
    }
    estimate = std::move(price);
    compute_sets = 1;
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    const Count tiles = builder.machine().tiles;
    const bool takes_max = own.inputs.size() > 1;
    const Tensor result = builder.add_tensor(members.front().results.front(), m_layer.type,
                                             builder.tensor_storage(own.name));
    const auto gradients = by_tile(m_gradient_slices, own.inputs.front().variables, tiles);
    const auto images = by_tile(m_image_slices, own.inputs.back().variables, tiles);
    std::vector<VariableId> winners(tiles);
    if (takes_max) {
      const Tensor scratch = builder.add_tensor(own.inputs.front().layout, ElementType::Int,
                                                builder.temporary_storage("maxima"));
      winners = by_tile(m_gradient_slices, scratch.variables, tiles);
    }
    std::vector<Launch> launches;
    for (Count number = 0; number < bricks(); ++number) {
      const Box box = brick(number);
      const TileId tile = m_tiles.at(number);
      const kernels::PoolGradientTask task{.function = m_layer.function,
                                           .type = m_layer.type,
                                           .slides = m_layer.slides,
                                           .planes = box[0].size() * box[1].size() / m_block,
                                           .block = m_block,
                                           .pixels = {box[2], box[3]},
                                           .gradient = gradients[index(tile)],
                                           .result = result.variables[number],
                                           .image = images[index(tile)],
                                           .winners = winners[index(tile)]};
      launches.push_back({tile, kernels::make_vertex(task)});
    }
    builder.compute(phase::pool, std::move(launches));
    own.results = {result};
  }

 private:
  /// A function that gives the rows or the columns of a tensor that a tile holds, given those of
  /// its brick.
  using Reach = Interval(const kernels::Slide& slide, Interval pixels);

  Count bricks() const { return m_parts.batch * m_parts.groups * m_parts.rows * m_parts.columns; }

  /// Tile `number`'s part of a tensor that has `rows` by `columns` pixels. Its channels are padded
  /// to whole blocks.
  Box part(Count number, Count rows, Count columns) const {
    const Count plane = number / (m_parts.rows * m_parts.columns);
    return {part_of({0, m_layer.batch}, 1, m_parts.batch, plane / m_parts.groups),
            part_of({0, round_up(m_layer.groups, m_block)}, m_block, m_parts.groups,
                    plane % m_parts.groups),
            part_of({0, rows}, 1, m_parts.rows, number / m_parts.columns % m_parts.rows),
            part_of({0, columns}, 1, m_parts.columns, number % m_parts.columns)};
  }
  Box brick(Count number) const {
    return part(number, m_layer.slides[0].input, m_layer.slides[1].input);
  }

  void add_part(Layout& layout, const Box& box, Count number, std::vector<Slice>& slices) const {
    if (volume(box) > 0) {
      slices.push_back(add_slice(layout, brick_piece(box, m_block), {m_tiles.at(number)}, m_block));
    }
  }

  /// The layout of a tensor of which each tile holds the part that `reach` gives for its brick.
  SharedLayout laid_out(const Shape& shape, Reach* reach, std::vector<Slice>& slices) const {
    Layout layout{shape, {}, {}};
    for (Count number = 0; number < bricks(); ++number) {
      Box box = brick(number);
      box[2] = reach(m_layer.slides[0], box[2]);
      box[3] = reach(m_layer.slides[1], box[3]);
      add_part(layout, box, number, slices);
    }
    return share(std::move(layout));
  }

  /// The layout in which to store dy. Unlike the layout that the kernel reads, it holds each window
  /// only once.
  SharedLayout stored_gradient() const {
    Layout layout{result_of(m_layer).shape, {}, {}};
    std::vector<Slice> unused;
    for (Count number = 0; number < bricks(); ++number) {
      add_part(layout, part(number, layout.shape[2], layout.shape[3]), number, unused);
    }
    return share(std::move(layout));
  }

  Layer m_layer;
  Split m_parts;
  Count m_block;
  TileSet m_tiles;
  std::vector<Slice> m_result_slices;
  std::vector<Slice> m_gradient_slices;
  std::vector<Slice> m_image_slices;
};

/// Every useful way to cut the image into no more bricks than there are tiles.
std::vector<Split> brick_splits(const Layer& layer, Count tiles) {
  const Count blocks = ceil_div(layer.groups, pool_channel_block(layer));
  std::vector<Split> splits;
  for (const Count batch : useful_splits(layer.batch, tiles)) {
    for (const Count groups : useful_splits(blocks, tiles / batch)) {
      const Count left = tiles / (batch * groups);
      for (const Count rows : useful_splits(layer.slides[0].input, left)) {
        for (const Count columns : useful_splits(layer.slides[1].input, left / rows)) {
          splits.push_back({batch, groups, 1, 1, rows, columns});
        }
      }
    }
  }
  return splits;
}

}  // namespace

PlanCandidates pool_gradient_candidates(const Problem& problem, const PlanTarget& target) {
  const Layer& layer = problem.layer;
  const CorrectedPrices prices(target.machine);
  const Bytes bound = bytes_allowed(within_limit(problem.search, target).memory_proportion,
                                    target.machine.tile.memory);
  std::vector<std::tuple<Bytes, Cycles, Split>> ranked;
  for (const Split& parts : brick_splits(layer, target.tiles.size)) {
    const PoolGradientPrice price(layer, parts, prices);
    ranked.emplace_back(std::max(price.temp_bytes(), bound), price.cycles(), parts);
  }
  const auto kept = ranked.begin() + std::min(problem.candidates, std::ssize(ranked));
  std::ranges::partial_sort(ranked, kept);

  PlanCandidates candidates;
  for (const auto& entry : std::span(ranked.begin(), kept)) {
    const auto& parts = std::get<Split>(entry);
    const Estimate estimate =
        PoolGradientPrice(layer, parts, prices).estimate(ExchangePrices(target.machine));
    candidates.push_back({estimate, [layer, parts, estimate, tiles = target.tiles] {
                            return std::make_shared<PoolGradientPlan>(layer, parts, estimate,
                                                                      tiles);
                          }});
  }
  return candidates;
}

}  // namespace tilesim::compiler::conv
