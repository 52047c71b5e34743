#include "models/hardware/shared_wire.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("Movements on a shared wire each get an even part of it", "[hardware]") {
  const Kernel kernel;
  Timeline timeline("timeline", Hertz(1'000'000'000));
  SharedWire wire(timeline);
  Counts ends;
  const auto start = [&](Count at, Count alone) {
    timeline.at(Cycles(at), [&, alone] {
      wire.carry(Cycles(alone), [&] { ends.push_back(timeline.now().count()); });
    });
  };
  start(0, 100);
  start(40, 10);
  start(500, 7);
  Kernel::run();
  CHECK(ends == Counts{60, 110, 507});
}

}  // namespace tilesim
