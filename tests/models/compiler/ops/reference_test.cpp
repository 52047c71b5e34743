#include "models/compiler/ops/reference.hpp"

#include <cmath>

#include "tests/support/jobs.hpp"

namespace tilesim {

TEST_CASE("The check sees wrong values, infinities and NaNs", "[ops]") {
  const TensorType pair{{2}};
  const Reference reference{array_of(pair, {8, HUGE_VAL}), 2};
  CHECK(largest_error(array_of(pair, {8, HUGE_VAL}), reference) == 0);
  CHECK(largest_error(array_of(pair, {9, HUGE_VAL}), reference) == 0.125);
  CHECK(largest_error(array_of(pair, {8, 1}), reference) == HUGE_VAL);
  CHECK(largest_error(array_of(pair, {NAN, HUGE_VAL}), reference) == HUGE_VAL);
}

}  // namespace tilesim
