#include "models/core/wording.hpp"

#include "models/core/errors.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("Numbers and suggestions read well", "[core]") {
  CHECK(with_commas(-1'234'567) == "-1,234,567");
  CHECK(counted(1, "tile") == "1 tile");
  CHECK(counted(1472, "tile") == "1,472 tiles");
  CHECK_THAT(suggestion("memroy", {"workers", "memory"}), Contains("'memory'"));
  CHECK(suggestion("sum", {"add", "mul"}) == "use one of: add, mul");
}

TEST_CASE("An error keeps the innermost origin", "[core]") {
  const InputError inner("it is wrong", "mend it");
  const InputError located = inner.within(Origin::of("a.yaml", 3), "ops.y");
  CHECK(std::string(located.what()) == "a.yaml:3: ops.y: it is wrong; mend it");
  CHECK(std::string(located.within(Origin::of("b.yaml", 9), "z").what()) == located.what());
}

}  // namespace tilesim
