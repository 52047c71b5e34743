#include "models/program/verifier.hpp"

#include "tests/support/rig.hpp"

namespace tilesim {

TEST_CASE("The verifier refuses operands that a tile cannot reach", "[program]") {
  Rig rig(gc200_with(2));
  const VariableId x = rig.variable(0, 8, "x");
  const auto write = [&](Count on_tile, const Region& region) {
    rig.launch(on_tile, std::make_unique<Probe>(Work{}, Probe::Operands{{region, Access::Write}}));
    verify_structure(rig.finish(), 2);
  };
  SECTION("in bounds") {
    CHECK_NOTHROW(write(0, Region::strided(x, 1, {{2, 5}, {2, 1}})));
  }
  SECTION("past the end") {
    CHECK_THROWS_WITH(write(0, Region::strided(x, 2, {{2, 5}, {2, 1}})),
                      Contains("'x' is used out of bounds"));
  }
  SECTION("on another tile") {
    CHECK_THROWS_WITH(write(1, {x, 0, 8}), Contains("'x' lies on another tile"));
  }
}

TEST_CASE("The verifier refuses messages that the fabric cannot carry", "[program]") {
  Rig rig(gc200_with(4));
  rig.builder.run_on({tile(0), 2});
  const auto send = [&](Count receiver) {
    Exchange exchange;
    exchange.add({.sender = tile(0), .payload = Bytes(4), .words = 1}, std::array{tile(receiver)});
    rig.builder.exchange("send", exchange);
    verify_structure(rig.finish(), 4);
  };
  SECTION("to itself") {
    CHECK_THROWS_WITH(send(0), Contains("sends to itself"));
  }
  SECTION("out of its set") {
    CHECK_THROWS_WITH(send(3), Contains("leaves its statement's tile set"));
  }
}

TEST_CASE("The verifier checks every receiver of a multicast", "[program]") {
  Rig rig(gc200_with(4));
  const Region source{rig.variable(0, 8, "source"), 0, 8};
  const VariableId first = rig.variable(1, 8, "first");
  const auto send_also_to = [&](VariableId second) {
    Exchange exchange;
    exchange.add_alike({.sender = tile(0), .payload = Bytes(32), .words = 8},
                       std::array{tile(1), tile(2)}, source, std::array{first, second}, 0);
    rig.builder.exchange("send", exchange);
    verify_structure(rig.finish(), 4);
  };
  SECTION("a larger variable") {
    CHECK_NOTHROW(send_also_to(rig.variable(2, 9, "second")));
  }
  SECTION("too small a variable") {
    CHECK_THROWS_WITH(send_also_to(rig.variable(2, 7, "second")),
                      Contains("'second' is used out of bounds"));
  }
  SECTION("a variable of another tile") {
    CHECK_THROWS_WITH(send_also_to(rig.variable(3, 8, "second")),
                      Contains("'second' lies on another tile"));
  }
}

TEST_CASE("The verifier follows the data", "[program]") {
  Rig rig(gc200_with(1));
  const VariableId x = rig.variable(0, 8, "x");
  SECTION("written, then read") {
    rig.touch({}, {x});
    rig.touch({x}, {});
    CHECK_NOTHROW(verify_dataflow(rig.finish()));
  }
  SECTION("written only in a loop that never runs") {
    rig.builder.repeat(0, [&] { rig.touch({}, {x}); });
    rig.touch({x}, {});
    CHECK_THROWS_WITH(verify_dataflow(rig.finish()), Contains("'x' is read before it is written"));
  }
  SECTION("written twice at once") {
    rig.touch({}, {x, x});
    CHECK_THROWS_WITH(verify_dataflow(rig.finish()), Contains("'x' has two writers"));
  }
}

}  // namespace tilesim
