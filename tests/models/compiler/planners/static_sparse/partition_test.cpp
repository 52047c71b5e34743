#include "models/compiler/planners/static_sparse/partition.hpp"

#include "models/compiler/planners/static_sparse/shares.hpp"
#include "tests/models/compiler/planners/static_sparse/patterns.hpp"
#include "tests/support/testing.hpp"

namespace tilesim::compiler::static_sparse {

TEST_CASE("Nearly empty rows come last, and are left out of the density", "[static_sparse]") {
  // The mean is 41 / 4, so a row of one entry is pruned.
  const sparse::Pattern pattern = pattern_where(
      4, 20, [](Count row, Count column) { return row >= 2 || (row == 0 && column == 0); });
  const Matrix matrix(pattern);
  CHECK(matrix.rows == Counts{2, 3, 0});
  CHECK(matrix.unpruned_rows == 2);
  CHECK(matrix.unpruned_columns == 20);
  CHECK(matrix.density() == 1);
}

TEST_CASE("Parts of the batch take whole grains, and whole pairs of tiles", "[static_sparse]") {
  using Parts = std::vector<Part>;
  CHECK(parts_of(18, 4, 3, 17) ==
        Parts{{{0, 8}, {0, 6}}, {{8, 16}, {6, 12}}, {{16, 20}, {12, 17}}});
  // Two of three grains are 67 of 100 pairs, rounded up.
  CHECK(parts_of(12, 4, 2, 200) == Parts{{{0, 8}, {0, 132}}, {{8, 12}, {132, 200}}});
  CHECK(parts_of(1, 4, 1, 1) == Parts{{{0, 4}, {0, 1}}});
  CHECK_FALSE(parts_of(16, 4, 3, 100));
  CHECK_FALSE(parts_of(12, 4, 3, 8));
}

TEST_CASE("Bands close at their share of the entries, which they deal in runs", "[static_sparse]") {
  // The columns have 4, 3, 2 and 1 entries.
  const sparse::Pattern pattern =
      pattern_where(4, 4, [](Count row, Count column) { return column <= row; });
  const Matrix matrix(pattern);
  const std::vector<Band> bands = bands_of(matrix, 2);
  CHECK(bands == std::vector<Band>{{{0, 2}, {0, 7}}, {{2, 4}, {7, 10}}});
  CHECK(tiles_by_band(bands, 10) == Counts{6, 4});
  CHECK(tiles_by_band(bands, 3) == Counts{2, 1});
  CHECK_FALSE(tiles_by_band(bands, 2));

  const std::vector<Share> shares = shares_of(entries_by_band(matrix, bands), bands, 4, 4);
  REQUIRE(shares.size() == 4);
  CHECK(shares[0].rows == Counts{0, 1, 2});
  CHECK(shares[0].row_sizes == Counts{1, 2, 1});
  CHECK(shares[1].rows == Counts{2, 3});
  CHECK(shares[2].columns == Counts{2});
  CHECK(shares[3].columns == Counts{3});
}

}  // namespace tilesim::compiler::static_sparse
