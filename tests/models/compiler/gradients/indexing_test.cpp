#include "models/compiler/ops/gather.hpp"
#include "models/compiler/ops/lookup.hpp"
#include "models/compiler/ops/top_k.hpp"
#include "tests/support/gradients.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {

TEST_CASE("A slice that is picked twice gets both gradients", "[gradients]") {
  const Count axis = GENERATE(0, 1, 2);
  const TensorType table{{3, 4, 3}};
  const TensorType indices{{2, 2}, ElementType::Int};
  check_gradients(make_operation(GatherAttributes{axis, {2, 0, 2}}, {table}), 0);
  const SharedOperation lookup = make_operation(LookupAttributes{{axis}}, {table, indices});
  check_gradients(lookup, 0, {.given = {{1, array_of(indices, {1, -1, 1, 0})}}});
  CHECK(gradients_at_zero(lookup).kept() == Strings{"input 1"});
}

TEST_CASE("A scatter's gradient reaches only what its result holds", "[gradients]") {
  FOR_SEEDS(dice, 12);
  const Count axis = dice.between(0, 1);
  const TensorType table{{4, 4}};
  TensorType rows = table;
  rows.shape[axis] = 5;  // So some index repeats.
  check_gradients(make_operation(ScatterAttributes{{axis}, seed % 2 == 0},
                                 {table, {{5}, ElementType::Int}, rows}),
                  seed);
}

TEST_CASE("The gradient of top_k goes to the elements that it picked", "[gradients]") {
  const Count axis = GENERATE(0, 1, 2);
  check_gradients(make_operation(TopKAttributes{2, axis}, {{{3, 4, 5}}}), 0);
}

}  // namespace tilesim
