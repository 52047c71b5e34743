#include "models/core/errors.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("Arithmetic past 64 bits is bad input", "[core]") {
  CHECK_THROWS_AS(Bytes(INT64_MAX) + Bytes(1), InputError);
  CHECK_THROWS_AS(Cycles(Count{1} << 32) * (Count{1} << 31), InputError);
  CHECK_THROWS_AS(round_up(INT64_MAX, 8), InputError);
  CHECK(scaled(INT64_MAX, 6, 7) == 7'905'747'460'161'236'406);
}

TEST_CASE("Even shares put the larger ones first", "[core]") {
  Counts shares;
  for (Count i = 0; i < 6; ++i) {
    shares.push_back(even_share(16, 6, i));
  }
  CHECK(shares == Counts{3, 3, 3, 3, 2, 2});
}

}  // namespace tilesim
