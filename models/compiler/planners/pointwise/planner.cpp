#include "models/compiler/planners/planner.hpp"

#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"

namespace tilesim::compiler {
namespace {

class PointwisePlan final : public OpPlan {
 public:
  PointwisePlan(PlanRequests unit, const PlanTarget& target) {
    const PlanRequest& member = unit.front();
    const auto& op = dynamic_cast<const Pointwise&>(*member.operation);
    pointwise::Request request{
        op.attributes().function, op.result_types().front(), {}, op.attributes().constants};
    for (std::size_t i = 0; i < op.input_types().size(); ++i) {
      request.inputs.push_back({op.input_types()[i], member.inputs[i], member.is_last_use[i]});
    }
    m_plan = pointwise::plan(request, target.tiles);
    const SharedLayout spread = pointwise::spread_if_quicker(
        m_plan.output, request.output.element,
        pointwise::cycles_per_vector(m_plan.kernel, target.machine), target);
    // An update in place is not spread out, since it would have to be copied back over the tensor
    // that it changes.
    const bool updates_in_place = kernels::is_update(request.function) && m_plan.overwritten == 0 &&
                                  member.inputs.front() != nullptr;
    if (spread != m_plan.output && !updates_in_place) {
      for (pointwise::Input& input : request.inputs) {
        if (input.type.shape == request.output.shape) {
          input = {input.type, spread, false};
        }
      }
      m_plan = pointwise::plan(request, target.tiles);
    }
    cost_model = op.attributes().cost_model;
    add_estimate(estimate, m_plan, m_phases, target.machine, cost_model);
    compute_sets = 1;
    members.push_back(pointwise::layouts_of(m_plan));
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    own.results = {
        pointwise::lower(m_plan, own.inputs, m_phases, builder.tensor_storage(own.name), builder)};
  }

 private:
  pointwise::PhaseNames m_phases{"broadcast", "compute"};
  pointwise::Plan m_plan;
};

}  // namespace

PlanCandidates plan_pointwise(PlanRequests requests, const PlanTarget& target) {
  return sole_candidate(std::make_shared<PointwisePlan>(requests, target));
}

}  // namespace tilesim::compiler
