#include "models/compiler/planners/sparse/cell_counts.hpp"

#include <set>

#include "tests/models/compiler/planners/sparse/layers.hpp"

namespace tilesim::compiler::sparse {

TEST_CASE("The cells' counts are those of a plain count", "[sparse]") {
  const Pattern pattern =
      random_pattern({.rows = 60, .columns = 50, .entries = 400, .skew = 0.7}, RandomKey(1));
  CellCounts counts(pattern, 64);
  const Xyz partition = GENERATE(Xyz{1, 1, 1}, Xyz{4, 5, 2}, Xyz{9, 7, 1}, Xyz{60, 1, 1});
  const Geometry geometry = geometry_of(sized({60, 50, 16}), partition);
  std::vector<CellCount> plain(partition.x * partition.y);
  std::set<std::pair<Count, Count>> seen;
  pattern.for_each_element([&](Count row, Count column) {
    const Count cell = row / geometry.per_tile.x * partition.y + column / geometry.per_tile.y;
    ++plain[cell].entries;
    plain[cell].rows += seen.emplace(cell, row).second ? 1 : 0;
  });
  CHECK(counts.of(geometry) == plain);
}

TEST_CASE("A group's last cells end with the group", "[sparse]") {
  // Two full groups of 5 x 4, each cut into cells of 3 rows and of 2.
  const Pattern pattern =
      random_pattern({.rows = 5, .columns = 4, .entries = 20, .groups = 2}, RandomKey(1));
  const Geometry geometry = geometry_of({.size = {5, 4, 4}, .groups = 2}, {2, 1, 1});
  CHECK(CellCounts(pattern, 4).of(geometry) ==
        std::vector<CellCount>{{12, 3}, {8, 2}, {12, 3}, {8, 2}});
}

TEST_CASE("A spill is expected to go as far as the nearest room", "[sparse]") {
  const auto spill_of = [](const std::vector<CellCount>& cells) {
    return expected_spill(cells, {2, 3, 1}, 10);
  };
  const Spill none = spill_of({{10}, {10}, {9}, {0}, {10}, {3}});
  CHECK(none.entries == 0);
  CHECK(none.reach.x * none.reach.y == 1);

  const Spill next_door = spill_of({{5}, {14}, {10}, {0}, {0}, {0}});
  CHECK(next_door.entries == 4);
  CHECK(next_door.reach.x == 1);
  CHECK(next_door.reach.y == 2);

  const Spill next_row = spill_of({{0}, {0}, {0}, {20}, {10}, {10}});
  CHECK(next_row.reach.x == 2);
  CHECK(next_row.reach.y == 3);
}

}  // namespace tilesim::compiler::sparse
