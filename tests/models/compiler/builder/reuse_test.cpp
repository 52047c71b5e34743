#include "models/compiler/builder/rearrange.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {

TEST_CASE("A reused lowering shares its actions, and works on its own tensors", "[builder]") {
  const TensorType type{{6, 5}, ElementType::Half};
  const auto run = [&](bool reuses) {
    Rig rig(gc200_with(4));
    std::array<Recording, 2> recordings;
    std::vector<Tensor> outputs;
    for (const Count i : {0, 1}) {
      const Tensor from = rig.input(row_major(type.shape), Array::random(type, RandomKey(i)));
      const auto lower = [&] {
        const Tensor to = rig.tensor(even_layout(type.shape, {tile(0), 4}), type.element);
        rearrange(rig.builder, from, to, "rearrange");
        return std::vector{to};
      };
      outputs.push_back(rig.builder.reuse(recordings[reuses ? 0 : i], {&from, 1}, lower).front());
    }
    const std::vector<Numbers> values = rig.run(outputs);
    CHECK(rig.program.steps.size() == rig.program.actions.size() * (reuses ? 2 : 1));
    return std::tuple(values, rig.profile, allocate(rig.program, rig.machine).tiles[1].total());
  };
  CHECK(run(true) == run(false));
}

}  // namespace tilesim
