#include "models/hardware/barrel.hpp"
#include "models/kernels/static_sparse/vertex.hpp"
#include "tests/support/testing.hpp"

namespace tilesim::kernels {
namespace {

/// The cycles of a GC200's tile for rows of equal size, less those of entering and leaving.
Count static_product_cycles(const StaticKernel& kernel, Count rows, Count row_size, Count batch) {
  const TileParameters parameters = gc200_with(1).tile;
  StaticProductTask task{
      {kernel, batch, parameters.workers}, Counts(rows, row_size), {}, {}, {}, {}};
  task.values.run = rows * row_size * kernel.block * kernel.block;
  task.partials.run = rows * batch * kernel.block;
  std::vector<Launch> launches;
  launches.push_back({tile(0), make_vertex(std::move(task))});
  hardware::Counters counters;
  const Cycles cycles = hardware::compute_set_cycles(launches, parameters, counters, 0);
  return (cycles - parameters.launch_cycles - parameters.local_sync_cycles).count();
}

}  // namespace

TEST_CASE("A static kernel takes the cycles of PopLibs's formulas", "[kernels]") {
  using enum ElementType;
  constexpr Count starting = 5;
  CHECK(static_product_cycles({Half, 1}, 60, 20, 16) == 9378 + starting);
  CHECK(static_product_cycles({Half, 1}, 6, 10, 4) == 6 * (31 + 5 + 20) + starting);
  CHECK(static_product_cycles({Float, 1}, 6, 10, 4) == 6 * (30 + 3 + 30) + starting);
  CHECK(static_product_cycles({Float, 1}, 6, 10, 6) == 6 * (31 + 12 + 37 + 28) + starting);
  CHECK(static_product_cycles({Half, 16}, 4, 3, 48) == 4544);
  CHECK(static_product_cycles({Half, 4}, 1, 1, 12) == 30 + 102 + 23 + 20 + 6 * 9);
  CHECK(static_product_cycles({Half, 4}, 1, 1, 16) == 30 + 102 + 23 + 20 + 6 * 16);
  // 384 bytes of partials are cleared first, which ends in a local sync of its own.
  CHECK(static_product_cycles({Float, 16}, 1, 1, 6) ==
        6 * (12 + 8) + 6 + 30 + 96 + 41 + 144 + 6 * 58);
}

TEST_CASE("Workers share a static product by entries, or by batch for blocks", "[kernels]") {
  using Shares = std::vector<WorkerShare>;
  const StaticKernel elements{ElementType::Half, 1};
  CHECK(worker_shares(elements, Counts{1, 1, 1, 7, 2}, 8, 6) ==
        Shares{{{0, 2}, {0, 8}}, {{2, 4}, {0, 8}}, {{4, 5}, {0, 8}}});
  CHECK(worker_shares(elements, Counts{5, 5}, 8, 6) ==
        Shares{{{0, 1}, {0, 4}}, {{0, 1}, {4, 8}}, {{1, 2}, {0, 4}}, {{1, 2}, {4, 8}}});
  CHECK(worker_shares(elements, Counts{5}, 12, 6) == Shares{{{0, 1}, {0, 12}}});
  CHECK(worker_shares({ElementType::Half, 4}, Counts{5, 1}, 8, 3) ==
        Shares{{{0, 2}, {0, 3}}, {{0, 2}, {3, 6}}, {{0, 2}, {6, 8}}});
}

TEST_CASE("Static meta-info has PopLibs's size, and decodes to what was encoded", "[kernels]") {
  const Count block = GENERATE(1, 8);
  const StaticMetaFormat format{{ElementType::Half, block}, 8, 6};
  const Counts row_sizes{2, 1, 3};
  const StaticMetaInfo info{
      worker_shares(format.kernel, row_sizes, 8, 6), row_sizes, {0, 4, 1, 0, 2, 3}};
  const MetaWords words = format.encode(info);
  CHECK(std::ssize(words) == (block == 1 ? 36 + 3 + 6 : 13 + 2 * 3 + 6));
  CHECK(format.words(3, 6) == std::ssize(words));
  CHECK(format.decode(words) == info);
  const Count most_columns = block == 1 ? 65'535 / 16 : 65'535 / 2;
  CHECK(format.addresses(most_columns));
  CHECK_FALSE(format.addresses(most_columns + 1));
}

}  // namespace tilesim::kernels
