#include "models/streams/stream.hpp"

#include "models/core/errors.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("A stream's cap follows its cadence", "[streams]") {
  CHECK(fetch_cap(Cadence::All, 12, 2) == 24);
  CHECK(fetch_cap(Cadence::EveryNth, 12, 2, 4) == 6);
  CHECK(fetch_cap(Cadence::Sum, 12, 2) == 1);
  CHECK(fetch_cap(Cadence::Final, 12, 2) == 1);
  CHECK_THROWS_AS(fetch_cap(Cadence::EveryNth, 12, 2, 8), InputError);
}

TEST_CASE("A stream that the host rearranges has one buffer", "[streams]") {
  CHECK(buffering_depth(true, 4, std::nullopt) == 1);
  CHECK_THROWS_AS(buffering_depth(true, 4, 2), InputError);
  CHECK(buffering_depth(false, 4, std::nullopt) == 4);
  CHECK(buffering_depth(false, 4, 2) == 2);
}

}  // namespace tilesim
