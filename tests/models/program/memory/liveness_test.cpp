#include "models/program/memory/liveness.hpp"

#include "tests/support/rig.hpp"

namespace tilesim {

TEST_CASE("What a loop reads from before it survives the whole loop", "[memory]") {
  Rig rig(gc200_with(1));
  const VariableId before = rig.variable(0, 4);
  const VariableId inside = rig.variable(0, 4);
  const VariableId late = rig.variable(0, 4);
  rig.touch({}, {before});
  rig.builder.repeat(3, [&] {
    rig.touch({before}, {inside});
    rig.touch({inside}, {});
    rig.touch({}, {late});
  });
  const Liveness liveness = find_liveness(rig.finish());
  CHECK(liveness.of_storages == std::vector<Lifetime>{{1, 4}, {2, 3}, {4, 4}});
}

TEST_CASE("What lives across any call of a function is live during its body", "[memory]") {
  Rig rig(gc200_with(1));
  const VariableId scratch = rig.variable(0, 4);
  const VariableId bystander = rig.variable(0, 4);
  const FunctionId function = rig.builder.define([&] { rig.touch({}, {scratch}); });
  rig.builder.call(function);
  rig.touch({}, {bystander});
  rig.builder.call(function);
  rig.touch({bystander}, {});
  const Liveness liveness = find_liveness(rig.finish());
  CHECK(liveness.of_storages == std::vector<Lifetime>{{1, 1}, {1, 4}});
}

}  // namespace tilesim
