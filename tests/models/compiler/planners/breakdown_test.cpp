#include "models/compiler/planners/breakdown.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("A breakdown adds up by phase, by activity and by share", "[planners]") {
  Breakdown cycles;
  cycles.add("move", Activity::Sync, Cycles(7));
  cycles.add("work", Activity::Kernels, Cycles(100));
  cycles.add("move", Activity::Exchange, Cycles(10));
  CHECK(cycles.phases() == std::vector<PhaseCycles>{{"move", Cycles(17)}, {"work", Cycles(100)}});
  CHECK(cycles.of(Activity::Sync) == Cycles(7));
  CHECK(cycles.share(0, 1, 3).total() + cycles.share(1, 3, 3).total() == Cycles(117));
}

}  // namespace tilesim
