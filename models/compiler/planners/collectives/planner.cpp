#include "models/compiler/planners/planner.hpp"

#include "models/compiler/planners/collectives/report.hpp"

namespace tilesim::compiler {
namespace {

collectives::Request request_of(const Collective& op) {
  const CollectiveAttributes& attributes = op.attributes();
  return {attributes.kind, op.input_types().front(), op.result_types().front(), attributes.replicas,
          attributes.is_local};
}

class CollectivePlan final : public OpPlan {
 public:
  CollectivePlan(PlanRequests requests, const Machine& machine, TileSet tiles)
      : m_plan(collectives::plan(
            request_of(dynamic_cast<const Collective&>(*requests.front().operation)), tiles)) {
    estimate = collectives::estimate(m_plan, machine);
    compute_sets = m_plan.compute_sets();
    members.push_back({{{.layout = m_plan.input, .priced = true, .padded = true}},
                       {m_plan.result},
                       facts_of(m_plan)});
    notes = notes_of(m_plan);
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    own.results = {
        collectives::lower(m_plan, own.inputs.front(), builder.tensor_storage(own.name), builder)};
  }

 private:
  collectives::Plan m_plan;
};

}  // namespace

PlanCandidates plan_collective(PlanRequests requests, const PlanTarget& target) {
  return sole_candidate(std::make_shared<CollectivePlan>(requests, target.machine, target.tiles));
}

}  // namespace tilesim::compiler
