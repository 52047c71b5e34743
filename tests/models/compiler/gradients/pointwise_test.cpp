#include "models/compiler/ops/pointwise.hpp"

#include "models/compiler/ops/dropout.hpp"
#include "tests/support/gradients.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

SharedOperation on_lines_of_three(const PointwiseAttributes& attributes) {
  return make_operation(attributes, TensorTypes(operand_count(attributes.function), {{3}}));
}

/// By input.
std::vector<Numbers> slopes_at(const PointwiseAttributes& attributes,
                               const std::vector<Numbers>& points) {
  std::vector<Array> inputs;
  inputs.reserve(points.size());
  for (const Numbers& values : points) {
    inputs.push_back(array_of({{3}}, values));
  }
  const EagerGradients rule = gradients_of_sum(on_lines_of_three(attributes), inputs);
  std::vector<Numbers> slopes;
  for (std::size_t input = 0; input < points.size(); ++input) {
    slopes.push_back(rule.gradient_of(input));
  }
  return slopes;
}

}  // namespace

TEST_CASE("Functions of one input have the slopes of their references", "[gradients]") {
  using enum PointwiseFunction;
  const PointwiseFunction function =
      GENERATE(values({Relu, Gelu, ExactGelu, Silu, Sigmoid, Tanh, Exp, Erf, Sin, Cos, Abs, Clip,
                       Cast, Floor, Ceil, Round, Sqrt, Log}));
  const bool needs_positives = function == Sqrt || function == Log;
  // Sixteen inputs lie on odd eighths, away from the kinks of `clip` and the steps of `round`.
  check_gradients(make_operation(PointwiseAttributes{function, {-1, 0.5}}, {{{2, 8}}}), 0,
                  {.range = {needs_positives ? 0.25 : -2, 2}});
}

TEST_CASE("Functions of two inputs have the slopes of their references", "[gradients]") {
  using enum PointwiseFunction;
  const PointwiseFunction function =
      GENERATE(values({Add, Sub, Mul, Div, Pow, Max, Min, ReluGrad}));
  const TensorTypes types = GENERATE(
      values<TensorTypes>({{{{3, 4}}, {{3, 4}}}, {{{3, 1}}, {{4}}}, {{{2, 3}}, {Shape{}}}}));
  const bool needs_positives = function == Div || function == Pow;
  check_gradients(make_operation(PointwiseAttributes{function}, types), 1,
                  {.range = {needs_positives ? 0.5 : -2, 2}});
}

TEST_CASE("A remainder, a choice and a gradient have gradients too", "[gradients]") {
  using enum PointwiseFunction;
  check_gradients(on_lines_of_three({Fmod}), 0,
                  {.given = {{0, array_of({{3}}, {7, -7, 1})}, {1, array_of({{3}}, {2, 3, -4})}}});
  check_gradients(
      make_operation(PointwiseAttributes{Where}, {{{4, 5}, ElementType::Bool}, {{5}}, {{4, 1}}}),
      0);
  check_gradients(on_lines_of_three({GeluGrad}), 0, {.frozen = {0}});
}

TEST_CASE("At a kink the gradient is PyTorch's", "[gradients]") {
  using enum PointwiseFunction;
  using Slopes = std::vector<Numbers>;
  CHECK(slopes_at({Relu}, {{-1, 0, 1}}) == Slopes{{0, 0, 1}});
  CHECK(slopes_at({Abs}, {{-1, 0, 1}}) == Slopes{{-1, 0, 1}});
  CHECK(slopes_at({Clip, {0, 1}}, {{0, 1, 2}}) == Slopes{{1, 1, 0}});
  CHECK(slopes_at({Max}, {{1, 2, 3}, {2, 2, 2}}) == Slopes{{0, 0.5, 1}, {1, 0.5, 0}});
  CHECK(slopes_at({Pow}, {{0, 0, 0}, {0, 1, 2}}) == Slopes{{0, 1, 0}, {0, 0, 0}});
}

TEST_CASE("A pointwise rule keeps only the forward values that it needs", "[gradients]") {
  using enum PointwiseFunction;
  const auto [function, kept] = GENERATE(table<PointwiseFunction, Strings>({{Add, {}},
                                                                            {Sub, {}},
                                                                            {Cast, {}},
                                                                            {Relu, {"result 0"}},
                                                                            {Tanh, {"result 0"}},
                                                                            {Gelu, {"input 0"}},
                                                                            {Clip, {"input 0"}},
                                                                            {Mul, {"input 1"}},
                                                                            {Div, {"input 1"}}}));
  CHECK(gradients_at_zero(on_lines_of_three({function}), {1}).kept() == kept);
}

TEST_CASE("Dropout's gradient passes through the same mask", "[gradients]") {
  const TensorType x{{4, 6}};
  const TensorType scalar{{1}};
  const SharedOperation dropout =
      make_operation(DropoutAttributes{0.4, {8, 6}, {4, 0}}, {x, scalar, scalar});
  check_gradients(
      dropout, 0,
      {.given = {{1, array_of(scalar, {5})}, {2, array_of(scalar, {9})}}, .frozen = {1, 2}});
  CHECK(gradients_at_zero(dropout, {1, 2}).kept() == Strings{"input 1", "input 2"});
  check_gradients(make_operation(DropoutAttributes{0.4}, {x}), 0);
}

TEST_CASE("A function without a gradient is refused by name", "[gradients]") {
  CHECK_THROWS_WITH(gradients_at_zero(on_lines_of_three({PointwiseFunction::GeluGrad})),
                    Contains("gelu_grad has no gradient"));
}

}  // namespace tilesim
