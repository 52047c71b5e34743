#include "models/compiler/planners/dense/search.hpp"

#include "tests/support/testing.hpp"

namespace tilesim::compiler::dense {
namespace {

using Price = std::pair<Cycles, Bytes>;

void add_every_round_count(std::vector<Choice>& all, const Choice& choice, const Split& grains) {
  for (Count rounds = 1; rounds <= most_rounds; ++rounds) {
    if (rounds * choice.parallel.depth <= grains.depth) {
      all.push_back({choice.swapped, choice.kernel, choice.parallel, rounds, 1});
    }
    if (rounds * choice.parallel.columns <= grains.columns) {
      all.push_back({choice.swapped, choice.kernel, choice.parallel, 1, rounds});
    }
  }
}

void add_every_split(std::vector<Choice>& all, Choice choice, const Split& grains, Count tiles) {
  auto& [groups, rows, depth, columns] = choice.parallel;
  for (groups = 1; groups <= grains.groups; ++groups) {
    for (rows = 1; rows <= std::min(grains.rows, tiles); ++rows) {
      for (depth = 1; depth <= std::min(grains.depth, tiles); ++depth) {
        for (columns = 1; columns <= grains.columns && choice.tiles() <= tiles; ++columns) {
          add_every_round_count(all, choice, grains);
        }
      }
    }
  }
}

/// The plain twin of the search.
std::vector<Price> every_price(const Product& product, const Machine& machine,
                               CostModel cost_model) {
  std::vector<Choice> all;
  for (const ProductKernel& kernel : kernels_for(product, machine.tile)) {
    for (const bool swapped : {false, true}) {
      add_every_split(all, {swapped, kernel}, grains_of(product, {swapped, kernel}), machine.tiles);
    }
  }
  const Prices model(product, machine, cost_model);
  std::vector<Price> prices;
  for (const Choice& choice : all) {
    prices.emplace_back(model.cycles(choice), model.temp_bytes(choice));
  }
  return prices;
}

/// The choice that has the options' rank.
Choice choose(const Product& product, const Options& options, const Machine& machine, Count tiles) {
  const Prices prices(product, machine, options.cost_model);
  return best_choices(prices, options, machine, tiles, options.rank + 1).at(options.rank);
}

Price price_of_choice(const Product& product, const Options& options, const Machine& machine) {
  const Choice choice = choose(product, options, machine, machine.tiles);
  const Prices model(product, machine, options.cost_model);
  return {model.cycles(choice), model.temp_bytes(choice)};
}

constexpr Product square{
    1, 512, 512, 512, ElementType::Half, ElementType::Float, ElementType::Half};

}  // namespace

TEST_CASE("The pruned search equals exhaustive search", "[dense]") {
  using enum ElementType;
  FOR_SEEDS(dice, 150);
  Machine machine = gc200_with(dice.between(1, 24));
  const ElementType input = dice.among({Float, Half});
  const Product product{dice.between(1, 3),
                        dice.between(1, 90),
                        dice.between(1, 150),
                        dice.between(1, 90),
                        input,
                        dice.among({input, Float}),
                        input};
  const CostModel model = dice.among({CostModel::Vendor, CostModel::Corrected});
  std::vector<Price> prices = every_price(product, machine, model);
  const Bytes least = std::ranges::min(prices, {}, &Price::second).second;
  CHECK(price_of_choice(product, {.memory_proportion = 0, .cost_model = model}, machine).second ==
        least);

  machine.tile.memory = least * dice.between(1, 30);
  std::erase_if(prices, [&](const Price& price) { return price.second > machine.tile.memory; });
  // A split of the rows that the search skips may pair tiles on a bus, which only one model prices.
  const Count percent = model == CostModel::Vendor ? 100 : 102;
  CHECK(price_of_choice(product, {.memory_proportion = 1, .cost_model = model}, machine).first *
            100 <=
        std::ranges::min(prices).first * percent);
}

TEST_CASE("Plans of higher rank are other plans, and no quicker", "[dense]") {
  const Machine machine = gc200_with(64);
  for (Count rank = 1; rank < 8; ++rank) {
    CHECK(choose(square, {.rank = rank}, machine, 64) !=
          choose(square, {.rank = rank - 1}, machine, 64));
    CHECK(price_of_choice(square, {.rank = rank}, machine) >=
          price_of_choice(square, {.rank = rank - 1}, machine));
  }
}

TEST_CASE("A partition is kept, or refused", "[dense]") {
  const Machine machine = gc200_with(64);
  const std::array<Count, 3> pins{2, 4, 7};
  CHECK(choose(square, {.partition = pins}, machine, 64).partition() == pins);
  CHECK_THROWS_WITH(choose(square, {.partition = pins}, machine, 55), Contains("[2, 4, 7]"));
}

TEST_CASE("A bound that no plan meets doubles", "[dense]") {
  Machine machine = gc200_with(64);
  const Bytes least = price_of_choice(square, {.memory_proportion = 0}, machine).second;
  CHECK(price_of_choice(square, {.memory_proportion = 1e-6}, machine).second < least * 2);
  const Price roomy = price_of_choice(square, {}, machine);
  machine.tile.memory = least - Bytes(1);
  CHECK(price_of_choice(square, {}, machine) == roomy);
}

TEST_CASE("One row swaps, and takes the vector kernel", "[dense]") {
  Product product = square;
  product.m = 1;
  product.k = product.n = 4096;
  const Choice choice = choose(product, {}, gc200_with(1472), 1472);
  CHECK(choice.swapped);
  CHECK(choice.kernel.unit == ProductUnit::Vector);
}

}  // namespace tilesim::compiler::dense
