#include "models/compiler/ops/normalise.hpp"

#include "models/compiler/ops/cross_entropy.hpp"
#include "tests/support/gradients.hpp"

namespace tilesim {
namespace {

/// The forward values that an op's rule keeps in memory.
Strings kept_by(const SharedOperation& operation, const std::set<std::size_t>& frozen = {}) {
  std::vector<EagerGradients::Replicated> inputs;
  for (const TensorType& type : operation->input_types()) {
    inputs.push_back({Array::filled(type, 1)});
  }
  return EagerGradients(operation, inputs, {}, frozen).kept();
}

}  // namespace

TEST_CASE("Softmax's gradient agrees with finite differences", "[gradients]") {
  const Count axis = GENERATE(0, 1, 2);
  const SharedOperation softmax = make_operation(SoftmaxAttributes{axis}, {{{2, 3, 5}}});
  check_gradients(softmax, 1, {.range = {-3, 3}});
  CHECK(kept_by(softmax) == Strings{"result 0"});
}

TEST_CASE("A norm's gradients agree with finite differences", "[gradients]") {
  using enum NormKind;
  const auto [kind, axis, inputs] = GENERATE(table<NormKind, Count, TensorTypes>({
      {Layer, 1, {{{3, 6}}}},
      {Layer, 1, {{{3, 6}}, {{6}}, {{6}}}},
      {Layer, 1, {{{2, 5, 3}}, {{5}}, {{2, 1, 3}}}},
      {Layer, 0, {{{6, 2}}, {{6, 2}}}},
      {Rms, 1, {{{3, 6}}}},
      {Rms, 2, {{{2, 2, 5}}, {{5}}}},
      {Batch, 1, {{{6, 3}}, {{3}}, {{3}}}},
      {Batch, 1, {{{2, 3, 2, 2}}, {{3}}, {{3}}}},
  }));
  check_gradients(make_operation(NormAttributes{kind, axis, 0.01}, inputs), 2);
}

TEST_CASE("A norm gives only the gradients that are needed", "[gradients]") {
  const auto frozen = GENERATE(values<std::set<std::size_t>>({{0}, {1}, {2}, {0, 1}, {1, 2}}));
  const SharedOperation norm = make_operation(NormAttributes{.axis = 1}, {{{3, 6}}, {{6}}, {{6}}});
  check_gradients(norm, 3, {.frozen = frozen});
}

TEST_CASE("A norm keeps its input and statistics, and neither its result nor its bias",
          "[gradients]") {
  const SharedOperation norm = make_operation(NormAttributes{.axis = 1}, {{{3, 6}}, {{6}}, {{6}}});
  CHECK(kept_by(norm) == Strings{"input 0", "input 1", "result 1", "result 2"});
  CHECK(kept_by(norm, {0}) == Strings{"input 0", "result 1", "result 2"});
}

TEST_CASE("Cross-entropy's gradient agrees with finite differences", "[gradients]") {
  const SharedOperation loss =
      make_operation(CrossEntropyAttributes{}, {{{5, 7}}, {{5}, ElementType::Int}});
  check_gradients(loss, 4, {.range = {-3, 3}});
  CHECK(kept_by(loss) == Strings{"input 1", "result 1"});
}

}  // namespace tilesim
