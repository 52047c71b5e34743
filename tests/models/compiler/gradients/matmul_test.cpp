#include "models/compiler/ops/matmul.hpp"

#include "models/compiler/ops/with_casts.hpp"
#include "tests/support/gradients.hpp"

namespace tilesim {
namespace {

/// The products among a rule's steps, by part.
std::multimap<std::string, Matmul> products_in(const EagerGradients& rule) {
  std::multimap<std::string, Matmul> products;
  for (const auto& [part, operation] : rule.steps()) {
    if (const auto* product = dynamic_cast<const Matmul*>(&without_casts(*operation))) {
      products.emplace(part, *product);
    }
  }
  return products;
}

}  // namespace

TEST_CASE("Each gradient of any product is one product of the same flops", "[gradients]") {
  FOR_SEEDS(dice, 150);
  const Shape batch{dice.between(1, 3), 2};
  const Count depth = dice.between(1, 3);
  const MatmulAttributes attributes{dice.one_in(2), dice.one_in(2)};
  const auto operand = [&](bool is_depth_last) {
    if (dice.one_in(5)) {
      return TensorType{{depth}};
    }
    Shape shape(batch.begin() + dice.between(0, 2), batch.end());
    std::ranges::for_each(shape, [&](Count& size) { size = dice.one_in(3) ? 1 : size; });
    shape.push_back(dice.between(1, 4));
    shape.insert(shape.end() - (is_depth_last ? 0 : 1), depth);
    return TensorType{shape};
  };
  const SharedOperation forward = make_operation(
      attributes, {operand(!attributes.transpose_a), operand(attributes.transpose_b)});
  check_gradients(forward, seed);
  const auto products = products_in(gradients_at_zero(forward));
  REQUIRE(products.size() == 2);
  for (const auto& [part, product] : products) {
    CHECK(product.flops() == forward->flops());
    CHECK(product.result_types().front().elements() ==
          forward->input_types()[part == "grad_a" ? 0 : 1].elements());
  }
}

TEST_CASE("A weight's gradient contracts all rows, under the forward options", "[gradients]") {
  using enum ElementType;
  const MatmulAttributes attributes{
      .partials = Half, .search = {.memory_proportion = 0.2, .partition = {{1, 2, 3}}, .rank = 1}};
  const EagerGradients rule =
      gradients_at_zero(make_operation(attributes, {{{2, 3, 4}, Half}, {{4, 5}, Half}}), {0});
  CHECK(rule.kept() == Strings{"input 0"});
  const auto products = products_in(rule);
  REQUIRE(products.size() == 1);
  const auto& [part, product] = *products.begin();
  CHECK(part == "grad_b");
  CHECK(product.input_types() == TensorTypes{{{6, 4}, Half}, {{6, 5}, Half}});
  CHECK(product.attributes() == MatmulAttributes{.transpose_a = true,
                                                 .partials = Half,
                                                 .search = {.memory_proportion = 0.2}});
}

TEST_CASE("The gradients of a narrow product are products of halves", "[gradients]") {
  const ElementType type = GENERATE(ElementType::Fp8, ElementType::Half);
  const SharedOperation forward =
      make_operation(MatmulAttributes{.gives_floats = true}, {{{3, 4}, type}, {{4, 5}, type}});
  const auto products = products_in(gradients_at_zero(forward));
  REQUIRE(products.size() == 2);
  for (const auto& [part, product] : products) {
    CHECK(product.input_type() == ElementType::Half);
  }
}

}  // namespace tilesim
