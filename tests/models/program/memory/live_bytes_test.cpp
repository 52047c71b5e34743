#include "models/program/memory/live_bytes.hpp"

#include "tests/support/rig.hpp"

namespace tilesim {

TEST_CASE("Live bytes rise at a variable's first use, and fall after its last", "[memory]") {
  Rig rig(gc200_with(2));
  const VariableId a = rig.variable(0, 10);
  const VariableId b = rig.variable(0, 100);
  const VariableId c = rig.variable(1, 1000);
  rig.touch({}, {a});
  rig.touch({a}, {b});
  rig.touch({}, {c});
  rig.touch({b}, {});
  const Program program = rig.finish();
  const Liveness liveness = find_liveness(program);
  const auto counts_on = [&](Count tiles) {
    Counts counts;
    std::ranges::transform(live_bytes(program, liveness, {tile(0), tiles}),
                           std::back_inserter(counts), &Bytes::count);
    return counts;
  };
  CHECK(counts_on(1) == Counts{0, 40, 440, 400, 400, 0});
  CHECK(counts_on(2) == Counts{0, 40, 440, 4400, 400, 0});
  CHECK(liveness.statements[3] == StatementId{2});
}

}  // namespace tilesim
