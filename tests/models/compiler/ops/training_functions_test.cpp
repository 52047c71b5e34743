// The pointwise functions that only the ops of training use.
#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/planned.hpp"

namespace tilesim {

TEST_CASE("Updates and activations' gradients have the values of a table", "[ops]") {
  using enum PointwiseFunction;
  const auto [function, wanted] = GENERATE(table<PointwiseFunction, Numbers>({
      {Affine, {-5, -3, -2, 5}},
      {ScaledAdd, {-14, 0, -2, -19}},
      {ScaledSquareAdd, {-50, 0, -2, -235}},
      {AddProduct, {-14, 0, -5, -46}},
      {OverRoot, {-1.0 / 3, 0, 1.0 / 6, 0.8}},
      {TrustRatio, {1, 1, 0.707107, 2.0 / 3}},
      {SigmoidGrad, {-8, 0, 0.25, -108}},
      {TanhGrad, {0, 0, 0.75, -135}},
      {SiluGrad, {0.289318, 0, 0.739961, 9.473982}},
      {ExactGeluGrad, {-0.333262, 0, 0.867495, 9.004533}},
  }));
  FOR_SEEDS(dice, 8);
  CAPTURE(index(function));
  std::vector<Array> inputs;
  TensorTypes types;
  for (const Numbers& values : {Numbers{-1, 0, 0.5, 4}, Numbers{4, 0, 1, 9}, Numbers{1, 0, 2, 2}}) {
    if (std::ssize(inputs) < operand_count(function)) {
      types.push_back(
          {{2, 2}, dice.among({ElementType::Float, ElementType::Half, ElementType::Bfloat16})});
      inputs.push_back(array_of(types.back(), values));
    }
  }
  const SharedOperation operation = make_operation(PointwiseAttributes{function, {2, -3}}, types);
  const double precision = tolerance_of(operation->result_types().front().element) / 2;
  const auto is_right = Catch::Matchers::Approx(wanted).epsilon(precision);
  CHECK_THAT(numbers_of(reference_for(*operation, inputs).values), is_right);
  CHECK_THAT(values_on_tiles(*operation, inputs, dice), is_right);
}

TEST_CASE("An update keeps its first operand's type, and casts no half or float", "[ops]") {
  using enum ElementType;
  const auto update = [](ElementType x, ElementType y, std::optional<ElementType> dtype = {}) {
    return make_operation(PointwiseAttributes{PointwiseFunction::ScaledAdd, {1, 1}, dtype},
                          {{{4}, x}, {{4}, y}});
  };
  const SharedOperation mixed = update(Half, Float);
  CHECK(&without_casts(*mixed) == mixed.get());
  CHECK(mixed->result_types().front().element == Half);
  CHECK(update(Bfloat16, Float)->result_types().front().element == Bfloat16);
  CHECK(update(Half, Half, Float)->result_types().front().element == Float);
  CHECK(update(Half, Half, Bfloat16)->result_types().front().element == Bfloat16);
}

TEST_CASE("An update of halves computes in floats", "[ops]") {
  // The square is 2^20, which no half holds.
  const TensorType type{{1}, ElementType::Half};
  const SharedOperation operation = make_operation(
      PointwiseAttributes{PointwiseFunction::ScaledSquareAdd, {1, 0x1p-10}}, {type, type});
  Dice dice(0);
  CHECK(values_on_tiles(*operation, {array_of(type, {1}), array_of(type, {1024})}, dice) ==
        Numbers{1025});
}

}  // namespace tilesim
