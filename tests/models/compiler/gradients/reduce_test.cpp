#include "models/compiler/ops/reduce.hpp"

#include "tests/support/gradients.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {

TEST_CASE("A reduction has gradients by its input, its update and its scale", "[gradients]") {
  using enum ReduceFunction;
  const ReduceFunction function = GENERATE(values({Add, SquareAdd, LogAdd, Mul, Max, Min}));
  FOR_SEEDS(dice, 16);
  ReduceAttributes attributes{function, dice.among<Counts>({{0}, {2}, {0, 2}, {0, 1, 2}}),
                              dice.one_in(2)};
  TensorTypes types{{{3, 2, 2}}};
  if (is_sum(function) || function == LogAdd) {
    if (dice.one_in(2)) {
      types.push_back(make_operation(attributes, types)->result_types().front());
    }
    if (dice.one_in(2)) {
      attributes.has_scale_tensor = true;
      types.push_back({dice.among<Shape>({{}, {1}})});
    } else if (dice.one_in(2)) {
      attributes.scale = -0.75;
    }
  }
  check_gradients(make_operation(attributes, types), seed, {.range = {-1.5, 1.5}});
}

TEST_CASE("Ties share the gradient of a maximum, and zeros that of a product", "[gradients]") {
  const auto slopes = [](ReduceFunction function, const Numbers& x) {
    const TensorType type{{2, 3}};
    return gradients_of_sum(make_operation(ReduceAttributes{function, {1}}, {type}),
                            {array_of(type, x)})
        .gradient_of(0);
  };
  CHECK(slopes(ReduceFunction::Max, {4, 1, 4, 1, 2, 3}) == Numbers{0.5, 0, 0.5, 0, 0, 1});
  CHECK(slopes(ReduceFunction::Mul, {2, 0, 3, 0, 5, 0}) == Numbers{0, 6, 0, 0, 0, 0});
}

TEST_CASE("A mean keeps no forward value", "[gradients]") {
  const ReduceAttributes mean{.dims = {1}, .scale = 0.25};
  CHECK(gradients_at_zero(make_operation(mean, {{{2, 4}}})).kept().empty());
}

}  // namespace tilesim
