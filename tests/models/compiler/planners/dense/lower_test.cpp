#include "models/compiler/planners/dense/plan.hpp"
#include "models/program/cursor.hpp"
#include "tests/support/rig.hpp"

namespace tilesim::compiler::dense {
namespace {

Array small_integers(Dice& dice, const TensorType& type) {
  Array array(type);
  for (Count i = 0; i < array.size(); ++i) {
    array.set(i, static_cast<double>(dice.between(-2, 2)));
  }
  return array;
}

Choice random_choice(Dice& dice, const Product& product, const TileParameters& tile) {
  const std::vector<ProductKernel> kernels = kernels_for(product, tile);
  Choice choice{false, kernels[dice.between(0, std::ssize(kernels) - 1)]};
  const Split grains = grains_of(product, choice);
  const auto up_to = [&](Count most) { return dice.between(1, std::min<Count>(most, 3)); };
  choice.parallel = {up_to(grains.groups), up_to(grains.rows), up_to(grains.depth),
                     up_to(grains.columns)};
  if (dice.one_in(2)) {
    choice.serial_depth = std::min(dice.between(1, 5), grains.depth / choice.parallel.depth);
  } else {
    choice.serial_columns = std::min(dice.between(1, 5), grains.columns / choice.parallel.columns);
  }
  return choice;
}

Numbers plain_product(const Product& product, const Array& streamed, const Array& held) {
  Numbers sums;
  for (Count row = 0; row < product.groups * product.m; ++row) {
    for (Count column = 0; column < product.n; ++column) {
      const Count held_row = row / product.m * product.n + column;
      sums.push_back(0);
      for (Count k = 0; k < product.k; ++k) {
        sums.back() += streamed.get(row * product.k + k) * held.get(held_row * product.k + k);
      }
    }
  }
  return sums;
}

}  // namespace

TEST_CASE("Any kernel, split and number of rounds gives the exact product", "[dense]") {
  using enum ElementType;
  FOR_SEEDS(dice, 250);
  Rig rig(gc200_with(81));
  rig.machine.tile.amp_macs[index(MatrixMode::Fp8ToHalf)] = 8;
  rig.machine.tile.amp_units = dice.among({1, 8, 16, 16, 32});
  rig.machine.tile.workers = dice.among({1, 6, 6, 12});
  const auto [input, partials, output] = dice.among<std::array<ElementType, 3>>(
      {{Float, Float, Float}, {Half, Float, Half}, {Half, Half, Half}, {Fp8, Half, Half}});
  Product product{dice.between(1, 3),
                  dice.between(1, 12),
                  dice.between(1, 140),
                  dice.between(1, 70),
                  input,
                  partials,
                  output};
  for (std::optional<ElementType>& stored : product.cast_from) {
    stored = input != Fp8 && dice.one_in(3) ? std::optional(Fp8) : std::nullopt;
  }
  const Choice choice = random_choice(dice, product, rig.machine.tile);
  const Plan planned = plan(product, choice, rig.machine.all_tiles(), !dice.one_in(3));

  const auto type_of = [&](bool is_b) {
    return product.cast_from.at(is_b ? 1 : 0).value_or(product.input);
  };
  const Array streamed =
      small_integers(dice, {planned.streamed.layout.shape, type_of(choice.swapped)});
  const Array held = small_integers(dice, {planned.held.layout.shape, type_of(!choice.swapped)});
  const Tensor result{share(planned.result), output,
                      lower(planned, {rig.input(planned.streamed.layout, streamed).variables},
                            {rig.input(planned.held.layout, held).variables},
                            rig.builder.tensor_storage("y"), rig.builder)};
  CHECK(rig.run({result}).front() == plain_product(product, streamed, held));
  Count compute_sets = 0;
  for (Cursor cursor(rig.program); const std::optional<StatementId> step = cursor.next();) {
    compute_sets += rig.program[*step].activity == Activity::Kernels ? 1 : 0;
  }
  CHECK(compute_sets == planned.compute_sets());
}

}  // namespace tilesim::compiler::dense
