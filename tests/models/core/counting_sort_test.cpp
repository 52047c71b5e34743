#include "models/core/counting_sort.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("A counting sort gives the order of a stable sort", "[core]") {
  FOR_SEEDS(dice, 20);
  const Count keys = dice.between(1, 9);
  const auto key_of = [&](Count item) { return item % keys; };
  Counts counted = dice.permutation(dice.between(0, 50));
  Counts compared = counted;
  counting_sort(counted, keys, key_of);
  std::ranges::stable_sort(compared, {}, key_of);
  CHECK(counted == compared);
}

}  // namespace tilesim
