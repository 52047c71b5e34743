#include "models/compiler/planners/pointwise/plan.hpp"

#include "models/compiler/builder/rearrange.hpp"
#include "tests/support/layouts.hpp"
#include "tests/support/rig.hpp"

namespace tilesim::compiler::pointwise {
namespace {

Plan plan_of(PointwiseFunction function, const TensorType& type, bool in_place = false) {
  const Input input{type, share(row_major(type.shape)), in_place};
  return plan({function, type, std::vector(operand_count(function), input)}, {tile(0), 1});
}

/// Worker cycles: simulated, then estimated.
std::pair<Count, Count> worker_cycles_of(const Plan& planned) {
  Rig rig(gc200_with(1));
  const Tensor input = rig.tensor(*planned.inputs.front(), planned.kernel.types[1]);
  lower(planned, std::vector(planned.inputs.size(), input), {}, {}, rig.builder);
  Estimate estimate;
  add_estimate(estimate, planned, {}, rig.machine);
  return {(simulate(rig.finish(), rig.machine).cycles.count() - 18) / 6,
          (estimate.cycles.total().count() - 15) / 6};
}

}  // namespace

TEST_CASE("Each kernel takes its cycles per vector", "[pointwise]") {
  using enum PointwiseFunction;
  using Both = std::pair<Count, Count>;
  using Row = std::tuple<PointwiseFunction, Both, Both>;
  const auto [function, on_floats, on_halves] =
      GENERATE(values<Row>({{Add, {2, 3}, {2, 3}},
                            {Mul, {2, 3}, {2, 3}},
                            {Div, {10, 10}, {21, 21}},
                            {Relu, {3, 3}, {3, 3}},
                            {Exp, {6, 6}, {4, 4}},
                            {Sqrt, {10, 10}, {23, 23}},
                            {Tanh, {12, 12}, {4, 4}},
                            {Sigmoid, {12, 12}, {6, 6}},
                            {Gelu, {10, 10}, {8, 5}},
                            {ScaledAdd, {2, 2}, {2, 2}},
                            {ScaledSquareAdd, {3, 3}, {12, 12}},
                            {AddProduct, {3, 3}, {14, 14}},
                            {OverRoot, {23, 23}, {54, 54}},
                            {TrustRatio, {24, 24}, {54, 54}},
                            {SigmoidGrad, {3, 3}, {3, 3}},
                            {SiluGrad, {15, 15}, {9, 9}},
                            {ExactGeluGrad, {34, 34}, {36, 36}},
                            {DropoutScale, {3, 3}, {3, 3}}}));
  const auto per_vector = [function = function](ElementType type) {
    const Both few = worker_cycles_of(plan_of(function, {{60 * lanes_of(type)}, type}));
    const Both many = worker_cycles_of(plan_of(function, {{120 * lanes_of(type)}, type}));
    return Both{(many.first - few.first) / 10, (many.second - few.second) / 10};
  };
  CHECK(per_vector(ElementType::Float) == on_floats);
  CHECK(per_vector(ElementType::Half) == on_halves);
}

TEST_CASE("An input that dies is overwritten", "[pointwise]") {
  CHECK(plan_of(PointwiseFunction::Relu, {{64}}, true).overwritten == 0);
  CHECK_FALSE(plan_of(PointwiseFunction::Relu, {{64}}, false).overwritten);
}

TEST_CASE("The input that is spread best does the work", "[pointwise]") {
  const TensorType type{{64, 64}};
  const SharedLayout spread = share(even_layout(type.shape, {tile(0), 16}));
  const Request request{
      PointwiseFunction::Add, type, {{type, share(row_major(type.shape)), true}, {type, spread}}};
  CHECK(plan(request, {tile(0), 16}).output == spread);
}

TEST_CASE("An update runs where the tensor that it overwrites lies", "[pointwise]") {
  const TensorType type{{64, 64}};
  const SharedLayout spread = share(even_layout(type.shape, {tile(0), 16}));
  const Request request{PointwiseFunction::ScaledAdd,
                        type,
                        {{type, share(row_major(type.shape)), true}, {type, spread, true}}};
  CHECK(plan(request, {tile(0), 16}).overwritten == 0);
}

TEST_CASE("Inputs of any layout broadcast as in NumPy", "[pointwise]") {
  FOR_SEEDS(dice, 400);
  Rig rig(gc200_with(dice.between(1, 6)));
  const TensorType type{random_shape(dice, 3, 12),
                        dice.among({ElementType::Float, ElementType::Half})};
  Request request{PointwiseFunction::Sub, type, {}};
  Numbers wanted(type.elements());
  std::vector<Tensor> inputs;
  for (const double sign : {1, -1}) {
    Shape shape = type.shape;
    std::ranges::for_each(shape, [&](Count& size) { size = dice.one_in(4) ? 1 : size; });
    for (Count i = 0; i < type.elements(); ++i) {
      Counts at = coordinates_of(i, type.shape);
      std::ranges::transform(at, shape, at.begin(), std::modulus{});
      wanted[i] += sign * static_cast<double>(position_of(at, shape));
    }
    shape.erase(shape.begin(), shape.begin() + (shape.front() == 1 ? 1 : 0));
    const TensorType own{shape, type.element};
    inputs.push_back(rig.input(random_layout(dice, shape, rig.machine.tiles), array_of(own)));
    request.inputs.push_back({own, inputs.back().layout, dice.one_in(2)});
  }
  const Plan planned = plan(request, rig.machine.all_tiles());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (planned.inputs[i] != inputs[i].layout) {
      const Tensor from = std::exchange(inputs[i], rig.tensor(*planned.inputs[i], type.element));
      rearrange(rig.builder, from, inputs[i], "rearrange");
    }
  }
  CHECK(rig.run({lower(planned, inputs, {}, {}, rig.builder)}).front() == wanted);
}

}  // namespace tilesim::compiler::pointwise
