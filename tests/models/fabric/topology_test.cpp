#include "models/fabric/topology.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("Routes between chips are as short as their topology allows", "[fabric]") {
  const auto hops = [](Topology topology, Count from, Count to) {
    return std::ssize(ChipGraph(topology, 16).route(from, to)) - 1;
  };
  CHECK(ChipGraph(Topology::Ring, 16).route(1, 14) == Counts{1, 0, 15, 14});
  CHECK(hops(Topology::Ring, 4, 11) == 7);
  CHECK(hops(Topology::Ladder, 4, 11) == 1);
  CHECK(hops(Topology::Ladder, 0, 8) == 8);
  CHECK(hops(Topology::Torus, 0, 10) == 4);
  CHECK(hops(Topology::Full, 0, 10) == 1);
}

TEST_CASE("A route on a ladder turns on its lower card", "[fabric]") {
  const ChipGraph ladder(Topology::Ladder, 16);
  CHECK(ladder.route(1, 12) == Counts{1, 14, 13, 12});
  CHECK(ladder.route(12, 1) == Counts{12, 13, 14, 1});
  CHECK(ladder.route(14, 3) == Counts{14, 1, 2, 3});
  CHECK(ChipGraph(Topology::Ladder, 5).route(4, 2) == Counts{4, 3, 2});
}

TEST_CASE("Each chip is linked to the next, and on a ladder the last to the first", "[fabric]") {
  const Count chips = GENERATE(2, 3, 6, 7, 12);
  for (const Topology topology : {Topology::Ladder, Topology::Ring, Topology::Torus}) {
    for (Count chip = 1; chip < chips; ++chip) {
      CHECK(ChipGraph(topology, chips).route(chip - 1, chip).size() == 2);
    }
  }
  CHECK(ChipGraph(Topology::Ladder, chips).route(chips - 1, 0).size() == 2);
}

}  // namespace tilesim
