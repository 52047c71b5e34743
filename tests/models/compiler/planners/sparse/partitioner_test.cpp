#include "models/compiler/planners/sparse/buckets.hpp"
#include "tests/models/compiler/planners/sparse/layers.hpp"

namespace tilesim::compiler::sparse {
namespace {

constexpr Count cell_width = 16;

/// Cells side by side. Each row has so many entries at the left of each cell.
Pattern rows_with(const std::vector<Counts>& entries_by_row_and_cell) {
  Pattern pattern{1, cell_width * std::ssize(entries_by_row_and_cell.front())};
  for (const Counts& row : entries_by_row_and_cell) {
    for (Count cell = 0; cell < std::ssize(row); ++cell) {
      for (Count i = 0; i < row[cell]; ++i) {
        pattern.column_of.push_back(cell * cell_width + i);
      }
    }
    pattern.end_row();
  }
  return pattern;
}

Geometry geometry_for(const Pattern& pattern, Count batch_parts = 1) {
  return geometry_of(sized({pattern.rows(), pattern.columns, 16}),
                     {1, pattern.columns / cell_width, batch_parts});
}

}  // namespace

TEST_CASE("Sparse case 12: nine entries go to four buckets as 3, 3, 3 and 0", "[sparse]") {
  const Pattern pattern = rows_with({{4}, {5}});
  CHECK(partition(pattern, geometry_for(pattern, 4), {8, 200}) ==
        std::vector<Bucket>{
            {{0, {{0, {0, 3}}}}}, {{0, {{0, {3, 4}}, {1, {4, 6}}}}}, {{0, {{1, {6, 9}}}}}, {}});
}

TEST_CASE("Sparse case 13: the last row spills to the bucket below, round the ring", "[sparse]") {
  const Pattern pattern = rows_with({{4, 2, 2}, {4, 0, 0}, {4, 0, 0}});
  const std::vector<Bucket> buckets = partition(pattern, geometry_for(pattern), {8, 200}).value();
  CHECK(buckets[2].back() == CellRows{0, {{2, {12, 16}}}});
  CHECK(overflow_of(buckets, geometry_for(pattern)).reach == Xyz{1, 2, 1});
}

TEST_CASE("Sparse case 14: a spill needs a header of its own, or larger buckets", "[sparse]") {
  const Pattern pattern = rows_with({{4, 2}, {4, 0}, {4, 0}});
  CHECK(partition(pattern, geometry_for(pattern), {8, 89}));
  CHECK_FALSE(partition(pattern, geometry_for(pattern), {8, 88}));

  Geometry tight = geometry_for(pattern);
  tight.layer.oversize = 0;
  tight.layer.density = 0.01;
  const Buckets buckets = fill_buckets(pattern, tight, gc200_with(2));
  CHECK(buckets.planned == BucketSizes{2, 84});
  CHECK(buckets.stored.blocks == 7);
  CHECK(buckets.stored.words > 88);
}

TEST_CASE("Sparse case 15: a row too long for a bucket keeps its tail", "[sparse]") {
  const Pattern pattern = rows_with({{12, 0}});
  CHECK(partition(pattern, geometry_for(pattern), {8, 200}) ==
        std::vector<Bucket>{{{0, {{0, {4, 12}}}}}, {{0, {{0, {0, 4}}}}}});
}

TEST_CASE("A random pattern has its count, and rows that follow the skew", "[sparse]") {
  const Pattern full = random_pattern({7, 5, 1, 35, 3}, RandomKey(1));
  CHECK(full.row_starts == Counts{0, 5, 10, 15, 20, 25, 30, 35});
  CHECK(full.column_of.back() == 4);

  const Pattern skewed = random_pattern({4, 100'000, 1, 50'000, 1}, RandomKey(1));
  CHECK(skewed.entries() == 50'000);
  for (Count row = 0; row < 4; ++row) {
    CHECK(skewed.entries_of(row).size() == Approx(24'000 / (row + 1)).epsilon(0.04));
  }
}

TEST_CASE("Each group is drawn on its own, and its spills stay in its buckets", "[sparse]") {
  const Pattern pattern = random_pattern(
      {.rows = 20, .columns = 32, .entries = 160, .skew = 1, .groups = 3}, RandomKey(1));
  CHECK(pattern.row_starts[20] == 160);
  CHECK(pattern.row_starts[40] == 320);
  CHECK(pattern.entries() == 480);
  const std::span columns(pattern.column_of);
  CHECK_FALSE(std::ranges::equal(columns.first(160), columns.last(160)));

  const Layer layer{.size = {20, 32, 16}, .density = 0.25, .oversize = 0, .groups = 3};
  const Buckets buckets = fill_buckets(pattern, geometry_of(layer, {2, 2, 1}), gc200_with(12));
  CHECK(buckets.overflow.reach == Xyz{2, 2, 1});
  for (Count bucket = 0; bucket < 12; ++bucket) {
    for (const CellRows& subgroup : buckets.contents.at(bucket)) {
      CHECK(subgroup.cell / 4 == bucket / 4);
      CHECK(subgroup.rows.front().row / 20 == bucket / 4);
    }
  }
}

}  // namespace tilesim::compiler::sparse
