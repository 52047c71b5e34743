#include "models/hardware/barrel.hpp"

#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

Count clocks_of_vertices(Count vertices, Count bundles) {
  std::vector<Launch> launches(vertices);
  for (Launch& launch : launches) {
    launch.vertex = std::make_unique<Probe>(Work{.blocks = {{.overhead = bundles}}});
  }
  return compute_set_cycles(launches, gc200_with(1).tile).count();
}

}  // namespace

TEST_CASE("A worker cycle is six clocks, however many workers are busy", "[hardware]") {
  const Count launch_and_sync = 7 + 6;
  CHECK(clocks_of_vertices(1, 100) == launch_and_sync + 6 + 600);
  CHECK(clocks_of_vertices(6, 100) == launch_and_sync + 36 + 600);
  CHECK(clocks_of_vertices(7, 100) == launch_and_sync + 12 + 1200);
}

TEST_CASE("Untimed work and slow instructions are counted", "[hardware]") {
  Block block{.demand = {.loaded = 8, .stored = 8, .untimed = {.loaded = 16, .flops = 5}}};
  block.demand.add_slow(SlowOp::Exp, ElementType::Float, 10);
  std::vector<Launch> launches(1);
  launches[0].vertex = std::make_unique<Probe>(Work{.blocks = {block}});
  Counters counters;
  compute_set_cycles(launches, gc200_with(1).tile, counters);
  CHECK(counters.bundles == 10 * 3);
  CHECK(counters.loaded == Bytes(8 + 16));
  CHECK(counters.vector_flops[index(MatrixMode::FloatToFloat)] == 5 + 2 * 10 * 3);
}

TEST_CASE("A vertex that states no accesses is counted by its operands", "[hardware]") {
  std::vector<Launch> launches(1);
  launches[0].vertex = std::make_unique<Probe>(
      Work{.blocks = {{.overhead = 9}}},
      Probe::Operands{{{.run = 10}, Access::Read}, {{.run = 3}, Access::Update}});
  Counters counters;
  compute_set_cycles(launches, gc200_with(1).tile, counters);
  CHECK(counters.loaded == Bytes(13) * 4);
  CHECK(counters.stored == Bytes(3) * 4);

  // One bundle can load no more than a port's width.
  launches[0].vertex = std::make_unique<Probe>(Work{.blocks = {{.overhead = 1}}},
                                               Probe::Operands{{{.run = 1000}, Access::Read}});
  counters = {};
  compute_set_cycles(launches, gc200_with(1).tile, counters);
  CHECK(counters.loaded == Bytes(8));
}

TEST_CASE("A loop runs at its busiest unit's peak, and overhead never scales", "[hardware]") {
  TileParameters tile = gc200_with(1).tile;
  const auto cycles = [&](const Demand& demand) {
    return worker_cycles({{.overhead = 10, .demand = demand}}, tile) - 10;
  };
  CHECK(cycles({.loaded = 800, .stored = 400}) == 150);
  CHECK(cycles({.loaded = 800, .stored = 400, .stores_beside_loads = true}) == 100);
  CHECK(cycles({.loaded = 800, .accumulated = 800}) == 100);
  CHECK(cycles({.matrix_macs = 6400}) == 100);
  tile.load_bytes = Bytes(32);
  tile.amp_units = 32;
  CHECK(cycles({.loaded = 800, .accumulated = 800}) == 50);
  CHECK(cycles({.loaded = 800, .arithmetic = 800}) == 100);
  CHECK(cycles({.matrix_macs = 6400}) == 50);
}

}  // namespace tilesim
