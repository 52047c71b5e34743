#include "models/compiler/planners/static_sparse/cost.hpp"

#include "models/compiler/planners/static_sparse/search.hpp"
#include "tests/models/compiler/planners/static_sparse/patterns.hpp"
#include "tests/support/testing.hpp"

namespace tilesim::compiler::static_sparse {
namespace {

/// A half layer of 16 x 16 with every other entry, at a batch of 8 on 8 tiles.
struct Checkerboard {
  PricedPartition chosen(const sparse::Options& options) const {
    return choose_partition({.size = {16, 16, 8}}, options, Matrix(pattern), gc200_with(8));
  }

  sparse::Pattern pattern =
      pattern_where(16, 16, [](Count row, Count column) { return (row + column) % 2 == 0; });
};

}  // namespace

TEST_CASE("The static planner prices kernels as PopLibs does", "[static_sparse]") {
  const TilePrices prices(gc200_with(1).tile);
  CHECK(kernel_price({ElementType::Half, 1}, {10, 20, 16}, prices) == Cycles(9378));
  CHECK(kernel_price({ElementType::Half, 16}, {4, 3, 8}, prices) == Cycles(4544));
}

TEST_CASE_METHOD(Checkerboard, "A static estimate agrees with one worked by hand",
                 "[static_sparse]") {
  // Z = 4, T = 2, e = 32, R = C = 8 and D = 3. So S = V = P = 64 and Q = 43.
  const Price price = chosen({.partition = sparse::Xyz{1, 2, 2}}).price;
  CHECK(price.fetch_inputs == Cycles(8));
  CHECK(price.fetch_values == Cycles(16));
  CHECK(price.multiply == Cycles(6 * (31 + 2 * (5 + 2 * 4))));
  CHECK(price.exchange_partials == Cycles(11));
  CHECK(price.reduce == Cycles(6 * (16 + 3 + 13)));
  CHECK(price.place_result == Cycles(32));
  CHECK(price.temp_bytes == Bytes(192));
}

TEST_CASE_METHOD(Checkerboard, "The static search ranks every split by its price",
                 "[static_sparse]") {
  std::vector<Cycles> totals;
  for (const auto& [parts, bands] : {Split{1, 1}, {1, 2}, {1, 3}, {1, 4}, {2, 1}, {2, 2}}) {
    totals.push_back(chosen({.partition = sparse::Xyz{1, bands, parts}}).price.total());
  }
  std::ranges::sort(totals);
  for (Count rank = 0; rank < std::ssize(totals); ++rank) {
    CHECK(chosen({.rank = rank}).price.total() == totals[rank]);
  }
  CHECK_THROWS_WITH(chosen({.rank = 6}), Contains("only 6 plans"));
}

}  // namespace tilesim::compiler::static_sparse
