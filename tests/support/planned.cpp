#include "tests/support/planned.hpp"

#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/planners/table.hpp"
#include "tests/support/layouts.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {

Numbers values_on_tiles(const Operation& operation, const std::vector<Array>& inputs, Dice& dice) {
  Rig rig(gc200_with(dice.between(1, 6)));
  PlanRequest request{&operation, {}, {}};
  OpTensors tensors{"op", {}};
  for (const Array& values : inputs) {
    tensors.inputs.push_back(
        rig.input(random_layout(dice, values.type().shape, rig.machine.tiles), values));
    request.inputs.push_back(tensors.inputs.back().layout);
    request.is_last_use.push_back(dice.one_in(2));
  }
  const PlanTarget target{rig.machine, rig.machine.all_tiles()};
  const auto plan = plan_candidates(std::span(&request, 1), target).front().make_plan();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Tensor& input = tensors.inputs[i];
    if (const SharedLayout wanted = plan->members.front().inputs[i].layout;
        wanted != input.layout) {
      const Tensor from = std::exchange(input, rig.tensor(*wanted, input.type));
      rearrange(rig.builder, from, input, "rearrange");
    }
  }
  plan->lower(std::span(&tensors, 1), rig.builder);
  return rig.run({tensors.results.front()}).front();
}

Reference reference_for(const Operation& operation, const std::vector<Array>& inputs) {
  std::vector<const Array*> arrays;
  arrays.reserve(inputs.size());
  for (const Array& values : inputs) {
    arrays.push_back(&values);
  }
  return operation.evaluate(arrays).front();
}

}  // namespace tilesim
