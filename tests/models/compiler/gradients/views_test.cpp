#include "models/compiler/ops/views.hpp"

#include "tests/support/gradients.hpp"

namespace tilesim {

TEST_CASE("A view's gradient undoes it, and keeps nothing", "[gradients]") {
  const ViewAttributes view = GENERATE(values<ViewAttributes>(
      {ReshapeAttributes{{4, 3}}, TransposeAttributes{{2, 0, 1}}, SliceAttributes{2, {1, 3}},
       SplitAttributes{0, 1}, ConcatAttributes{1}, ExpandAttributes{{2, 1, 5, 4}}}));
  TensorTypes types{{{3, 1, 4}}};
  if (std::holds_alternative<ConcatAttributes>(view)) {
    types.insert(types.end(), {{{3, 2, 4}}, {{3, 3, 4}}});
  }
  const SharedOperation operation = make_operation(view, types);
  check_gradients(operation, 0, {.frozen = {1}});
  CHECK(gradients_at_zero(operation).kept().empty());
}

}  // namespace tilesim
