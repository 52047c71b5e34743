#include "models/core/elements.hpp"

#include <cmath>

#include "models/core/errors.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("Floating types round to the nearest value, ties to even", "[core]") {
  using enum ElementType;
  CHECK(rounded(Half, 2049) == 2048);
  CHECK(rounded(Half, 2051) == 2052);
  CHECK(rounded(Half, 0x1p-24) == 0x1p-24);
  CHECK(std::isinf(rounded(Half, 65520)));
  CHECK(rounded(Float, 16'777'217) == 16'777'216);
  CHECK(rounded(Fp8, 17) == 16);
  CHECK(rounded(Fp8, -19) == -20);
  CHECK(rounded(Fp8, 0.3) == 0.3125);
}

TEST_CASE("Integer types truncate and wrap", "[core]") {
  using enum ElementType;
  CHECK(rounded(Int, -2.9) == -2);
  CHECK(rounded(Int, 2'147'483'648.0) == -2'147'483'648.0);
  CHECK(rounded(Unsigned, -1) == 4'294'967'295.0);
  CHECK_FALSE(holds(Int, 0.5));
  CHECK_FALSE(holds(Half, 1e5));
  CHECK(holds(Half, 0.1));
}

TEST_CASE("Elements are checked against their bounds", "[core]") {
  std::array<std::byte, 8> bytes{};
  const Elements halves(ElementType::Half, bytes);
  halves.set(3, 1.5);
  CHECK(halves.get(3) == 1.5);
  CHECK_THROWS_AS(halves.get(4), InternalError);
  CHECK_THROWS_AS(halves.set(-1, 0), InternalError);
}

}  // namespace tilesim
