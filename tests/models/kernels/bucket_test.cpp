#include "models/hardware/barrel.hpp"
#include "models/kernels/sparse/bucket_vertex.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

/// `rows` rows of `per_row` entries.
std::vector<MetaEntry> grid_of_entries(Count rows, Count per_row) {
  std::vector<MetaEntry> entries;
  for (Count i = 0; i < rows * per_row; ++i) {
    entries.push_back({i / per_row, i % per_row, i});
  }
  return entries;
}

/// A bucket with a foreign subgroup, and then 18 rows of 12 entries of the tile's own cell.
Count clocks_of_bucket(const SparseKernel& kernel, Count batch, Count grain) {
  BucketJob job{kernel, {kernel.block > 1, true, false, 6, 1, batch / grain}, batch};
  MetaWords words;
  append_subgroup(words, job.format, 5, grid_of_entries(2, 2));
  append_subgroup(words, job.format, 0, grid_of_entries(18, 12));
  words.push_back(0);
  job.meta_info = std::make_shared<std::vector<MetaWords>>(1, words);
  job.visit = [](Count, Count) { return BucketVisit{}; };
  std::vector<Launch> launches(1);
  launches.front().vertex = make_vertex(BucketTask{std::make_shared<BucketJob>(job)});
  const Count launch_and_skip = 7 + 32;
  return compute_set_cycles(launches, gc200_with(1).tile).count() - launch_and_skip;
}

}  // namespace

TEST_CASE("A subgroup takes its header, its tables, two words a row and one an entry",
          "[kernels]") {
  const auto [blocks, gradient, fixed] = GENERATE(table<bool, bool, Count>(
      {{false, false, 39}, {false, true, 64}, {true, false, 7}, {true, true, 31}}));
  const MetaFormat format{blocks, gradient, false, 6, 8};
  MetaWords words;
  append_subgroup(words, format, 3, grid_of_entries(6, 5));
  CHECK(std::ssize(words) == fixed + 12 + 30);
  words.push_back(0);

  const Subgroup subgroup(words, format);
  CHECK(subgroup.cell() == 3);
  CHECK(subgroup.entry(subgroup.rows()[4], 22) == MetaEntry{4, 2, 22});
  CHECK(subgroup.rows()[4].words[2] == 16);
  CHECK_FALSE(subgroup.next().exists());
}

TEST_CASE("A grid is cut into equal parts, and then the largest is halved", "[kernels]") {
  Counts heights;
  for (const GridPart& part : grid_split(64, 2, 6)) {
    heights.push_back(part.rows.size());
  }
  CHECK(heights == Counts{11, 11, 11, 11, 10, 10});
  CHECK(grid_split(1, 3, 6).size() == 3);
}

TEST_CASE("Each sparse method takes the cycles of its loops", "[kernels]") {
  using enum SparseMethod;
  using enum ElementType;
  struct Row {
    SparseKernel kernel;
    Count batch, grain, supervisor, worker;
  };
  // A worker has 3 rows, or 36 entries; under Transpose it has 2 entries of each row.
  const Row row = GENERATE(values<Row>({
      {{Forward, Half, Float}, 4, 4, 30 + 93, 30 + 3 * (11 + 2 * 12)},
      {{Forward, Half, Float}, 20, 4, 30 + 93, 33 + 3 * (13 + 2 * (17 + 3 * 12) + 15 + 2 * 12)},
      {{Forward, Float, Float}, 4, 2, 30 + 93, 25 + 3 * (13 + 3 * 12)},
      {{Forward, Float, Float}, 8, 2, 30 + 93, 30 + 3 * (13 + 2 * (12 + 3 * 12))},
      {{GradA, Half, Float}, 8, 4, 30 + 92, 26 + 3 * (15 + 3 * 12)},
      {{Transpose, Half, Float}, 16, 4, 30 + 112, 26 + 18 * (30 + 2 * (11 + 20))},
      {{Transpose, Float, Float}, 2, 2, 30 + 112, 23 + 18 * (32 + 2 * (10 + 3))},
      {{GradW, Half, Float}, 16, 4, 101, 35 + 3 * (8 + 12 * (11 + 4))},
      {{GradW, Float, Float}, 2, 2, 101, 32 + 3 * (7 + 12 * 4)},
      {{ForwardAmpBlock, Half, Half, 4, 16},
       12,
       1,
       42 + 102 + 18 + 216 * (4 + 15),
       26 + 216 * (16 + 4 - 3)},
      {{TransposeAmpBlock, Half, Float, 16, 8},
       32,
       16,
       42 + 102 + 216 * (64 + 27),
       23 + 216 * 2 * (24 + 24)},
      {{GradWBlock, Float, Float, 8, 8}, 3, 1, 101, 24 + 3 * (7 + 12 * (208 + 48 * 3))},
      {{GradWAmpBlock, Half, Half, 8, 16},
       32,
       16,
       116 + 30 * 18 + 216 * (21 + 2 * 28),
       5 + 216 * (2 * 23 + 4)},
  }));
  CAPTURE(sparse_method_names[index(row.kernel.method)], row.batch);
  CHECK(clocks_of_bucket(row.kernel, row.batch, row.grain) == row.supervisor + 6 * row.worker);
}

}  // namespace tilesim
