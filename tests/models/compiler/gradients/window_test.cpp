#include <utility>

#include "models/compiler/ops/window_gradient.hpp"
#include "tests/support/gradients.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// A window of up to 3 x 3 taps, which fits an image of 5 x 5.
WindowAttributes random_window(Dice& dice, WindowFunction function) {
  WindowAttributes window{.function = function};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    window.kernel.at(axis) = dice.between(1, 3);
    window.strides.at(axis) = dice.between(1, 3);
    window.dilations.at(axis) = dice.between(1, 2);
    const Count most_pad = function == WindowFunction::Convolve ? 3 : window.kernel.at(axis) - 1;
    window.pads.at(axis) = dice.between(0, most_pad);
    window.pads.at(axis + 2) = dice.between(0, most_pad);
  }
  return window;
}

/// A convolution of an image, by weights and perhaps a bias.
SharedOperation random_convolution(Dice& dice, bool has_bias) {
  WindowAttributes window = random_window(dice, WindowFunction::Convolve);
  const auto [down, across] = std::exchange(window.kernel, {1, 1});
  window.groups = dice.between(1, 2);
  const Count inputs = dice.between(1, 2);
  const Count filters = window.groups * dice.between(1, 3);
  TensorTypes types{{{dice.between(1, 2), window.groups * inputs, dice.between(5, 6), 5}},
                    {{filters, inputs, down, across}}};
  if (has_bias) {
    types.push_back({{filters}});
  }
  return make_operation(window, types);
}

}  // namespace

TEST_CASE("A convolution's gradients agree with finite differences", "[gradients]") {
  FOR_SEEDS(dice, 40);
  check_gradients(random_convolution(dice, dice.one_in(2)), seed);
}

TEST_CASE("The gradients of a convolution have gradients too", "[gradients]") {
  FOR_SEEDS(dice, 15);
  const SharedOperation forward = random_convolution(dice, false);
  const EagerGradients rule = gradients_at_zero(forward);
  REQUIRE(rule.steps().size() == 2);
  for (const EagerGradients::Step& step : rule.steps()) {
    CHECK(step.operation->flops() == forward->flops());
    check_gradients(step.operation, seed);
  }
}

TEST_CASE("A pool's gradient agrees with finite differences", "[gradients]") {
  using enum WindowFunction;
  FOR_SEEDS(dice, 60);
  WindowAttributes window = random_window(dice, dice.among({Max, Mean, MeanWithPads}));
  window.ceil_mode = dice.one_in(2);
  check_gradients(make_operation(window, {{{dice.between(1, 2), 2, 5, dice.between(5, 7)}}}), seed);
}

TEST_CASE("A window's gradients keep only the inputs that they read", "[gradients]") {
  using enum WindowFunction;
  const TensorType image{{1, 2, 4, 4}};
  const SharedOperation conv =
      make_operation(WindowAttributes{.function = Convolve}, {image, {{3, 2, 2, 2}}});
  CHECK(gradients_at_zero(conv, {0}).kept() == Strings{"input 0"});
  CHECK(gradients_at_zero(conv, {1}).kept() == Strings{"input 1"});
  const auto kept_by = [&](WindowFunction function) {
    const WindowAttributes pool{.function = function, .kernel = {2, 2}};
    return gradients_at_zero(make_operation(pool, {image})).kept();
  };
  CHECK(kept_by(Max) == Strings{"input 0"});
  CHECK(kept_by(Mean).empty());
}

TEST_CASE("Of equal maxima, the first takes the window's gradient", "[gradients]") {
  const TensorType image{{1, 1, 2, 3}};
  const WindowAttributes pool{.function = WindowFunction::Max, .kernel = {2, 2}};
  CHECK(gradients_of_sum(make_operation(pool, {image}), {array_of(image, {0, 5, 1, 5, 5, 2})})
            .gradient_of(0) == Numbers{0, 2, 0, 0, 0, 0});
}

}  // namespace tilesim
