#include "models/tensor/interval.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("An even split keeps to whole grains, but for its end", "[tensor]") {
  using Parts = std::vector<Interval>;
  CHECK(split_evenly(18, {.grain = 4, .most_parts = 2}) == Parts{{0, 8}, {8, 18}});
  CHECK(split_evenly(16, {.grain = 4, .most_parts = 3}) == Parts{{0, 8}, {8, 16}});
  CHECK(split_evenly(16, {.grain = 4, .most_parts = 4, .least_size = 12}) == Parts{{0, 16}});
  CHECK(split_evenly(0, {.grain = 4, .most_parts = 4}).empty());
}

TEST_CASE("One run is split as it would be among several", "[tensor]") {
  FOR_SEEDS(dice, 100);
  const Count size = dice.between(0, 300);
  const SplitRule rule{dice.between(1, 8), dice.between(1, 20), dice.between(1, 40)};
  std::vector<Interval> parts;
  for (const RunPiece& piece : split_runs({&size, 1}, rule)) {
    parts.push_back(piece.elements);
  }
  CHECK(split_evenly(size, rule) == parts);
}

}  // namespace tilesim
