#include "sim/input/arithmetic.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("Names may be paths, and numbers and functions are no names", "[input]") {
  const Setting text{Setting::Kind::Scalar, Origin::of("s.yaml", 3), {}, "1 +", {}};
  const Field field(text, "columns.x");
  const Arithmetic formula(field, "$(max(ops.'a/0'.cycles/$n, .5) + ceil (1.5e-1))");
  CHECK(formula.names() == Strings{"ops.a/0.cycles", "n"});
  CHECK(formula.evaluate([](const std::string& name) { return name == "n" ? 4 : 12; }) == 4);
  CHECK_THROWS_WITH(Arithmetic(field, "1 +"),
                    Contains("s.yaml:3: columns.x") && Contains("arithmetic"));
  CHECK_THROWS_WITH(Arithmetic(field, "1,5"), Contains("arithmetic"));
}

}  // namespace tilesim
