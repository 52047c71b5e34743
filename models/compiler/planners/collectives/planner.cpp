#include "models/compiler/planners/planner.hpp"

#include "models/compiler/planners/collectives/report.hpp"

namespace tilesim::compiler {
namespace {

std::vector<const Collective*> collectives_of(PlanRequests requests) {
  std::vector<const Collective*> ops;
  for (const PlanRequest& request : requests) {
    ops.push_back(&dynamic_cast<const Collective&>(*request.operation));
  }
  return ops;
}

class CollectivePlan final : public OpPlan {
 public:
  CollectivePlan(PlanRequests requests, const PlanTarget& target)
      : m_plan(collectives::plan(collectives_of(requests), target)) {
    estimate = collectives::estimate(m_plan, target.machine);
    compute_sets = m_plan.compute_sets();
    for (const collectives::Table& table : m_plan.tables) {
      members.push_back({{{.layout = table.input, .priced = true, .padded = true}},
                         {table.result},
                         facts_of(m_plan, table),
                         table.columns({0, table.tiles.size}) * size_of(table.type)});
    }
    notes = notes_of(m_plan);
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    collectives::lower(m_plan, tensors, builder);
  }

 private:
  collectives::Plan m_plan;
};

}  // namespace

PlanCandidates plan_collective(PlanRequests requests, const PlanTarget& target) {
  return sole_candidate(std::make_shared<CollectivePlan>(requests, target));
}

}  // namespace tilesim::compiler
