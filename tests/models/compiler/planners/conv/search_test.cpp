#include "models/compiler/planners/conv/search.hpp"

#include "models/compiler/planners/conv/tiling.hpp"
#include "tests/support/testing.hpp"

namespace tilesim::compiler::conv {
namespace {

/// 3 x 3, with the image's size kept.
Layer same_size(Count groups, Count inputs, Count outputs, Count side) {
  const Slide slide{side, side, 3, 1, 1, 1, 1};
  return {WindowFunction::Convolve, 1, groups, inputs, outputs, {slide, slide}, ElementType::Half,
          ElementType::Float};
}

dense::Prices product_model(const Layer& layer, const Machine& machine,
                            CostModel model = CostModel::Vendor) {
  return {{.input = layer.type, .partials = layer.partials, .output = layer.type}, machine, model};
}

}  // namespace

TEST_CASE("Each layer gets the kernel that suits it", "[conv]") {
  const Machine machine = gc200_with(64);
  const auto kernel_for = [&](const Layer& layer) {
    return best_choices(layer, usual_memory_proportion, product_model(layer, machine), machine, 64,
                        1)
        .front()
        .kernel;
  };
  CHECK_FALSE(kernel_for(same_size(64, 1, 1, 56)).is_matrix());
  CHECK(kernel_for(same_size(1, 64, 64, 56)).input_grain == 16);
  const Layer first = same_size(1, 3, 64, 56);
  CHECK(kernel_for(first).input_grain == 4);
  CHECK(kernel_for(first).passes(first.slides) == 3);
}

TEST_CASE("Ranks rise in price, and a bound of 0 gives the least memory", "[conv]") {
  const Machine machine = gc200_with(24);
  const Layer layer = same_size(1, 32, 32, 14);
  const dense::Prices products = product_model(layer, machine);
  const auto price = [&](double proportion, Count rank) {
    return Price(layer, best_choices(layer, proportion, products, machine, 24, rank + 1).at(rank),
                 products, 24);
  };
  for (Count rank = 1; rank < 20; ++rank) {
    CHECK(price(1, rank - 1).cycles() <= price(1, rank).cycles());
    CHECK(price(0, 0).temp_bytes() <= price(1, rank).temp_bytes());
  }
}

TEST_CASE("Pruning loses none of the best choices", "[conv]") {
  FOR_SEEDS(dice, 12);
  const Count tiles = dice.between(2, 40);
  const Machine machine = gc200_with(tiles);
  const bool is_depthwise = dice.one_in(3);
  const Layer layer = same_size(is_depthwise ? 16 : 1, is_depthwise ? 1 : dice.between(1, 50),
                                is_depthwise ? 1 : dice.between(1, 50), dice.between(3, 20));
  const dense::Prices products = product_model(layer, machine, CostModel::Corrected);
  // A search that wants more choices than there are never prunes.
  constexpr Count more_than_all = 1'000'000;
  constexpr Count wanted = 3;
  std::vector<Choice> all =
      best_choices(layer, usual_memory_proportion, products, machine, tiles, more_than_all);
  all.resize(wanted);
  CHECK(best_choices(layer, usual_memory_proportion, products, machine, tiles, wanted) == all);
}

TEST_CASE("A brick's halo is a row on each side that has a neighbour", "[conv]") {
  const Layer layer = same_size(1, 16, 8, 12);
  const Choice choice{kernels_for(layer, gc200_with(3).tile).front(), {1, 1, 1, 1, 3, 1}};
  std::vector<Slice> slices;
  Tiling(layer, choice, {tile(0), 3}).image(true, slices);
  Counts rows;
  std::ranges::transform(slices, std::back_inserter(rows),
                         [](const Slice& slice) { return slice.elements / (16 * 12); });
  CHECK(rows == Counts{5, 6, 5});
}

}  // namespace tilesim::compiler::conv
