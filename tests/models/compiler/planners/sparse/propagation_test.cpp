#include "models/compiler/planners/sparse/propagation.hpp"

#include "tests/support/testing.hpp"

namespace tilesim::compiler::sparse {
namespace {

std::string letters_of(const LoopSteps& steps) {
  std::string letters;
  for (const LoopStep step : steps) {
    letters += "XYZc?"[index(step)];
  }
  return letters;
}

}  // namespace

TEST_CASE("Sparse case 16: an x distance that nothing has is only passed through", "[sparse]") {
  // The opening shift, then 6 computes, and 5 z, 2 y and 2 x shifts.
  CHECK(letters_of(overflow_steps({4, 2, 2}, {{3, 2, 2}, {true, false, true}}, true)) ==
        "Y"
        "cZcZY"
        "X?X?"
        "cZcZY"
        "cZc");
  CHECK(letters_of(overflow_steps({4, 1, 1}, {{2, 1, 1}, {true, true}}, true)) == "X?c");
  CHECK(overflow_steps({4, 2, 2}, {{1, 1, 2}}, true).empty());
}

TEST_CASE("Sparse case 17: buckets that carry their gradient return to their tiles", "[sparse]") {
  CHECK(letters_of(round_trip({2, 2, 4}, {{1, 1, 4}})) == "cZcZcZcZ");
  CHECK(letters_of(round_trip({1, 4, 1}, {{1, 2, 1}})) == "cYcYYY");
}

}  // namespace tilesim::compiler::sparse
