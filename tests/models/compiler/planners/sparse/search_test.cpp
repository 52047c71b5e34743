#include "models/core/errors.hpp"
#include "tests/models/compiler/planners/sparse/layers.hpp"

namespace tilesim::compiler::sparse {
namespace {

struct Planned {
  Choice choice;
  Geometry geometry;
  BucketSizes sizes;
  Price price;

  Planned(const Layer& layer, Options options = {})
      : choice(choose(layer, (options.planned = layer.passes, options), gc200_with(16))),
        geometry(layer, choice, 6),
        sizes(geometry.bucket_sizes(4)),
        price(price_of(geometry, layer.passes, gc200_with(16))) {}

  PassPrice of(Pass pass) const { return price_of(geometry, sizes, pass, gc200_with(16)); }
};

/// The plain twin of the search: the least price within a bound, over every triple.
std::optional<Price> least_price(const Layer& layer, const Machine& machine, Bytes bound) {
  std::optional<Price> least;
  for (Count i = 0; i < 4 * machine.tiles * machine.tiles * machine.tiles; ++i) {
    const auto digit = [&](Count place) { return i / (4 * place) % machine.tiles + 1; };
    const Choice choice{{digit(1), digit(machine.tiles), digit(machine.tiles * machine.tiles)},
                        i % 2 == 1,
                        i / 2 % 2 == 1};
    const Geometry geometry(layer, choice, 6);
    if (geometry.buckets() <= machine.tiles && geometry.is_feasible()) {
      const Price price = price_of(geometry, layer.passes, machine);
      least = price.second <= bound ? std::min(price, least.value_or(price)) : least;
    }
  }
  return least;
}

}  // namespace

TEST_CASE("Sparse case 1: the kernels' block divides the user's", "[sparse]") {
  CHECK(working_block(32, ElementType::Half) == 16);
  CHECK(working_block(32, ElementType::Float) == 8);
  CHECK(working_block(12, ElementType::Half) == 4);
  CHECK_FALSE(working_block(6, ElementType::Half));
}

TEST_CASE("Sparse case 3: no part may be empty", "[sparse]") {
  CHECK(geometry_of(sized({10, 8, 4}), {4, 1, 1}).is_feasible());
  CHECK(geometry_of(sized({10, 8, 4}), {4, 1, 1}).extent().x == 3);
  CHECK_FALSE(geometry_of(sized({10, 8, 4}), {6, 1, 1}).is_feasible());
}

TEST_CASE("Sparse case 4: offsets must fit 16 bits", "[sparse]") {
  CHECK(geometry_of(sized({8, 512, 64}), {}).is_feasible());
  CHECK_FALSE(geometry_of(sized({8, 513, 64}), {}).is_feasible());
  try {
    choose(sized({8, 513, 64}), {}, gc200_with(1));
    FAIL("a plan was found");
  } catch (const InputError& error) {
    CHECK(error.is_capacity_error());
    CHECK_THAT(error.what(), Contains("65,535") && Contains("a batch of 32"));
  }
}

TEST_CASE("Sparse case 6: the bound doubles, and then is dropped", "[sparse]") {
  CHECK(memory_bounds(0.6, Bytes(1000)) == std::vector{Bytes(600), Bytes(1200), Bytes(INT64_MAX)});
}

TEST_CASE("Sparse case 7: the expected shape", "[sparse]") {
  CHECK(expected_shape(100, 50, 0.01) == RowShape{40, 2});
}

TEST_CASE("Sparse case 8: a pinned partition", "[sparse]") {
  const Planned planned(base_layer, {.partition = Xyz{4, 2, 2}});
  const PassPrice forward = planned.of(Pass::Forward);
  CHECK(planned.sizes == BucketSizes{666, 1576});
  CHECK(forward.exchange == Cycles(2498));
  CHECK(forward.multiply == Cycles(5058));
  CHECK(forward.reduce_exchange == Cycles(512));
  CHECK(forward.reduce == Cycles(984));
  CHECK(planned.price == Price{Cycles(9052), Bytes(13'064)});
}

TEST_CASE("Sparse case 9: forward alone", "[sparse]") {
  const Planned planned(base_layer);
  CHECK(planned.choice.partition == Xyz{16, 1, 1});
  CHECK(planned.sizes.words == 788);
  CHECK(planned.price == Price{Cycles(5851), Bytes(15'032)});
}

TEST_CASE("Each group is planned as one layer on its share of the tiles", "[sparse]") {
  // Case 9 three times over, with two tiles to spare.
  Layer layer = base_layer;
  layer.groups = 3;
  const Machine machine = gc200_with(50);
  const Geometry geometry(layer, choose(layer, {}, machine), 6);
  CHECK(geometry.partition() == Xyz{16, 1, 1});
  CHECK(geometry.buckets() == 48);
  CHECK(price_of(geometry, layer.passes, machine) == Price{Cycles(5851), Bytes(15'032)});
}

TEST_CASE("Sparse case 10: all passes", "[sparse]") {
  Layer layer = base_layer;
  layer.passes = every_pass;
  const Planned planned(layer);
  CHECK(planned.choice == Choice{{4, 2, 2}});
  CHECK(planned.sizes.words == 1636);
  CHECK(planned.of(Pass::Forward).total() == Cycles(9112));
  CHECK(planned.of(Pass::GradInput).total() == Cycles(17'786));
  CHECK(planned.of(Pass::GradWeights).total() == Cycles(8962));
  CHECK(planned.price.second == Bytes(14'328));
}

TEST_CASE("Sparse case 11: blocks of 8", "[sparse]") {
  const Planned planned(
      {.size = {256, 256, 32}, .density = 0.25, .block = 8, .passes = every_pass});
  CHECK(planned.choice == Choice{{4, 4, 1}});
  CHECK(planned.geometry.batch_grain == 1);
  CHECK(planned.geometry.bucket_elements(planned.sizes.blocks) == 1344);
  CHECK(planned.sizes.words == 104);
  CHECK(planned.price == Price{Cycles(46'074), Bytes(20'768)});
}

TEST_CASE("The sparse search equals exhaustive search", "[sparse]") {
  FOR_SEEDS(dice, 60);
  Machine machine = gc200_with(dice.between(1, 16));
  machine.tile.memory = Bytes(dice.between(4'000, 100'000));
  const Count block = dice.among({1, 1, 4, 8});
  const Layer layer{
      .size = {block * dice.between(1, 40), block * dice.between(1, 40), dice.among({3, 16, 48})},
      .density = dice.among({0.02, 0.3, 1.0}),
      .block = block,
      .data = dice.among({ElementType::Half, ElementType::Float}),
      .passes = {{true, dice.one_in(2), dice.one_in(2)}},
      .shared_buckets = dice.one_in(2)};
  std::optional<Price> least;
  for (const Bytes bound : memory_bounds(0.6, machine.tile.memory)) {
    least = least ? least : least_price(layer, machine, bound);
  }
  CHECK(price_of({layer, choose(layer, {layer.passes}, machine), 6}, layer.passes, machine) ==
        least);
}

TEST_CASE("Sparse plans of higher rank are other plans, and no quicker", "[sparse]") {
  CHECK(Planned(base_layer, {.rank = 1}).choice.partition == Xyz{15, 1, 1});
  CHECK(Planned(base_layer, {.rank = 1}).price.first > Planned(base_layer).price.first);
  CHECK_THROWS_WITH(Planned(base_layer, {.rank = 9999}), Contains("has only"));
  CHECK_THROWS_WITH(Planned(base_layer, {.partition = Xyz{1, 1, 3}}), Contains("[1, 1, 3]"));
}

}  // namespace tilesim::compiler::sparse
