#include "models/compiler/planners/dense/cost.hpp"

#include "models/hardware/barrel.hpp"
#include "tests/support/rig.hpp"

namespace tilesim::compiler::dense {
namespace {

using enum ElementType;
using enum ProductUnit;

Machine with_fp8(Count tiles) {
  Machine machine = gc200_with(tiles);
  machine.tile.amp_macs[index(MatrixMode::Fp8ToHalf)] = 8;
  return machine;
}

Count simulated_clocks(const ProductTask& task, const TileParameters& tile) {
  std::vector<Launch> launches(1);
  launches.front().vertex = make_vertex(task);
  return compute_set_cycles(launches, tile).count();
}

}  // namespace

TEST_CASE("Each kernel has its grains, and takes its formula's clocks", "[dense]") {
  // Two groups of 60 rows, so q = 10, against A = 3 grains of k and O = 5 of columns.
  struct Row {
    ProductUnit unit;
    ElementType input, partials;
    Count k_grain, column_grain, clocks;
  };
  const Row row = GENERATE(values<Row>({
      {Matrix, Half, Half, 16, 16, 70 + 2 * (13 + 99 + 5 * (3 * (25 + 64 + 6 * 59) - 6))},
      {Matrix, Half, Float, 16, 8, 70 + 2 * (13 + 99 + 5 * (3 * (25 + 32 + 6 * 59) - 6))},
      {Matrix, Float, Float, 8, 16, 46 + 2 * (13 + 45 + 5 * (3 * (25 + 64 + 6 * 102) + 492))},
      {Matrix, Fp8, Half, 32, 16, 46 + 2 * (21 + 5 * (39 + 3 * (108 + 64 + 6 * 72)))},
      {Vector, Half, Float, 4, 1, 180 + 2 * (38 + 5 * (10 + 6 * (31 + 10 * 11))) + 300},
      {Vector, Float, Float, 2, 1, 180 + 2 * (38 + 5 * (10 + 6 * (51 + 10 * 17))) + 300},
      {Vector, Half, Half, 4, 2, 180 + 2 * (38 + 5 * (10 + 6 * (45 + 10 * 23))) + 300},
  }));
  const Machine machine = with_fp8(1);
  const ProductKernel kernel = ProductKernel::of(row.unit, row.input, row.partials, machine.tile);
  REQUIRE(kernel.k_grain == row.k_grain);
  REQUIRE(kernel.column_grain == row.column_grain);

  const Product product{2,         60,           3 * row.k_grain, 5 * row.column_grain,
                        row.input, row.partials, row.partials};
  const Count launch = 13;
  CHECK(Prices(product, machine).cycles({false, kernel}) == Cycles(row.clocks + launch));
  CHECK(simulated_clocks({kernel, {}, {}, {}, 2, 60, product.k, product.n}, machine.tile) ==
        row.clocks + launch);
}

TEST_CASE("One block of halves takes the 4n + 332 clocks measured on a Bow", "[dense]") {
  const TileParameters tile = gc200_with(1).tile;
  const Count rows = GENERATE(80, 144, 208, 2000);
  const ProductTask task{ProductKernel::of(Matrix, Half, Half, tile), {}, {}, {}, 1, rows, 16, 16};
  CHECK(simulated_clocks(task, tile) == Approx(4 * rows + 332).margin(12));
}

TEST_CASE("The estimate prices exchange, reduction and memory by their formulas", "[dense]") {
  const Machine machine = gc200_with(1472);
  const Prices model({1, 240, 1024, 64, Half, Float, Half}, machine);
  Choice choice{false, ProductKernel::of(Matrix, Half, Float, machine.tile), {1, 4, 4, 2}};
  const Count streamed = 30'720;  // 60 rows of 256 halves.
  const Count held = 16'384;      // 32 columns.
  const Count partials = 1920;
  const Count fixed = 78 + 159;

  const Estimate estimate = model.estimate(choice);
  CHECK(estimate.cycles.of("exchange") == Cycles(fixed + streamed / 2 / 8 + held * 3 / 4 / 4));
  CHECK(estimate.cycles.of("reduce") == Cycles(fixed + 480 * 3 + 33 + 6 * (20 + 20 * (2 * 3 + 7))));
  CHECK(estimate.temp_bytes == Bytes(streamed + held + 4 * partials));
  CHECK(estimate.cycles.total() == model.cycles(choice));

  choice.parallel.depth = 16;
  CHECK(
      model.estimate(choice).cycles.of("reduce") ==
      Cycles(2 * fixed + (480 + 120) * 3 + 2 * 33 + 6 * (40 + 20 * (2 * 3 + 8) + 5 * (2 * 3 + 7))));
  choice.parallel.depth = 1;
  choice.serial_depth = 4;
  CHECK(model.temp_bytes(choice) == Bytes(streamed + held + 8 * partials));
  CHECK(model.estimate(choice).cycles.total() == model.cycles(choice));
}

TEST_CASE("Wide loads halve the time to load a block of weights", "[dense]") {
  const TileParameters tile = gc200_with(1).tile;
  ProductTask task{ProductKernel::of(Matrix, Half, Half, tile), {}, {}, {}, 1, 60, 3 * 16, 5 * 16};
  const Count narrow = simulated_clocks(task, tile);
  task.kernel.weight_ports = 2;
  CHECK(narrow - simulated_clocks(task, tile) == 3 * 5 * (64 - 32));
}

}  // namespace tilesim::compiler::dense
