#include "models/compiler/builder/rearrange.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {

TEST_CASE("An appended fragment shares its actions, and works on its own tensors", "[builder]") {
  const TensorType type{{6, 5}, ElementType::Half};
  const SharedLayout spread = share(even_layout(type.shape, {tile(0), 4}));
  const auto add_rearrangement = [&](Builder& builder, const Tensor& from) {
    const Tensor to = builder.add_tensor(spread, type.element, builder.tensor_storage("t"));
    rearrange(builder, from, to, "rearrange");
    return VariableList(to.variables);
  };
  const auto run = [&](bool appends) {
    Rig rig(gc200_with(4));
    Builder body = rig.builder.for_fragment();
    const VariableList result =
        add_rearrangement(body, body.add_parameter(share(row_major(type.shape)), type.element));
    const Fragment fragment = std::move(body).finish_fragment({result});
    std::vector<Tensor> outputs;
    for (const Count i : {0, 1}) {
      const Tensor from = rig.input(row_major(type.shape), Array::random(type, RandomKey(i)));
      const VariableList to =
          appends ? rig.builder.append(fragment, std::array{VariableList(from.variables)}).front()
                  : add_rearrangement(rig.builder, from);
      outputs.push_back({spread, type.element, to.expanded()});
    }
    const std::vector<Numbers> values = rig.run(outputs);
    CHECK(rig.program.statements.size() == rig.program.actions.size() * (appends ? 2 : 1));
    return std::tuple(values, rig.profile, allocate(rig.program, rig.machine).tiles[1].total());
  };
  CHECK(run(true) == run(false));
}

TEST_CASE("An argument must lie as its parameter does", "[builder]") {
  Rig rig(gc200_with(2));
  Builder body = rig.builder.for_fragment();
  body.add_parameter({{tile(0), ElementType::Float, 8}});
  const Fragment fragment = std::move(body).finish_fragment();
  const auto append = [&](VariableId argument) {
    rig.builder.append(fragment, std::array{VariableList(argument, 1)});
  };
  CHECK_NOTHROW(append(rig.variable(0, 8)));
  CHECK_THROWS_WITH(append(rig.variable(1, 8)), Contains("does not lie as its parameter"));
}

}  // namespace tilesim
