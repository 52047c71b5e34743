#include "models/compiler/planners/table.hpp"

#include "models/compiler/ops/matmul.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("A product's candidates are ranked, and plan_rank picks among them", "[planners]") {
  const Machine machine = gc200_with(64);
  const TensorType square{{128, 128}, ElementType::Half};
  const SharedOperation product =
      make_operation(MatmulAttributes{.search = {.rank = 4}}, {square, square});
  const PlanCandidates candidates = plan_candidates(std::array{PlanRequest{product.get(), {}, {}}},
                                                    {machine, machine.all_tiles()});
  REQUIRE(candidates.size() == 5);
  CHECK(&requested_candidate(candidates, *product) == &candidates[4]);
  Cycles previous;
  for (const PlanCandidate& candidate : candidates) {
    CHECK(candidate.estimate.cycles.total() >= previous);
    previous = candidate.estimate.cycles.total();
    const std::shared_ptr<OpPlan> plan = candidate.make_plan();
    CHECK(plan->estimate.cycles.total() == previous);
    CHECK(plan->members.front().results.front()->shape == square.shape);
  }
}

}  // namespace tilesim
