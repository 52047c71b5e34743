#include "models/compiler/planners/planner.hpp"

#include "models/compiler/ops/reduce.hpp"
#include "models/compiler/planners/reduction/cost.hpp"
#include "models/compiler/planners/reduction/lower.hpp"
#include "models/compiler/planners/reduction/report.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

/// The request for one reduction. Tensors that have no layout yet get a linear one.
reduction::Request request_of(const PlanRequest& member, TileSet tiles) {
  reduction::Request request{dynamic_cast<const Reduce&>(*member.operation).contract()};
  const reduction::Contract& contract = request.contract;
  request.input = or_linear(member.inputs.front(), contract.input, tiles);
  if (const std::optional<TensorType>& supplied = contract.supplied_output) {
    const std::vector<Interval> parts =
        reduction::linear_output_parts(supplied->elements(), supplied->element, tiles);
    const SharedLayout& placed = member.inputs[1];
    request.output = placed ? placed : share(dealt(row_major(supplied->shape), parts, tiles));
    if (!is_dense(*request.output)) {
      request.output = share(compacted(*request.output));
    }
  }
  if (contract.scale && contract.scale->tensor) {
    request.scale = or_linear(member.inputs.back(), *contract.scale->tensor, tiles);
    request.contract.scale->tensor_id = member.values.empty() ? 0 : index(member.values.back());
  }
  return request;
}

OpLayouts layouts_of(const reduction::Request& request, const reduction::Outcome& outcome,
                     const Shape& result_shape) {
  const reduction::Contract& contract = request.contract;
  const SharedLayout& output = outcome.output.layout;
  OpLayouts layouts{
      {{request.input}},
      {output->shape == result_shape ? output : share(reshaped(*output, result_shape))},
      facts_of(contract, outcome),
      std::max<Count>(contract.input.elements(), 1)};
  if (request.output) {
    layouts.in_place_of = layouts.inputs.size();
    layouts.inputs.push_back({request.output, true});
  }
  if (request.scale) {
    layouts.inputs.push_back({request.scale});
  }
  return layouts;
}

class ReducePlan final : public OpPlan {
 public:
  ReducePlan(PlanRequests ops, const Machine& machine, TileSet tiles) {
    std::vector<reduction::Request> requests;
    for (const PlanRequest& member : ops) {
      requests.push_back(request_of(member, tiles));
    }
    m_plan = reduction::plan(requests, machine, tiles);
    const bool is_corrected = std::ranges::any_of(ops, [](const PlanRequest& member) {
      return dynamic_cast<const Reduce&>(*member.operation).attributes().cost_model ==
             CostModel::Corrected;
    });
    const CostModel model = is_corrected ? CostModel::Corrected : CostModel::Vendor;
    estimate = reduction::estimate(m_plan, machine, model);
    compute_sets = m_plan.compute_sets();
    const PlanFacts shared = shared_facts_of(m_plan, model);
    for (std::size_t i = 0; i < ops.size(); ++i) {
      const Shape& shape = dynamic_cast<const Reduce&>(*ops[i].operation).shape();
      members.push_back(layouts_of(requests[i], m_plan.outcomes[i], shape));
      std::ranges::copy(shared, std::back_inserter(members.back().facts));
    }
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    std::vector<reduction::Operands> operands;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      const std::vector<Tensor>& inputs = tensors[i].inputs;
      const SharedLayout& layout = members[i].results.front();
      const ElementType type = m_plan.outcomes[i].output_type;
      const bool updates = inputs.size() > 1 && members[i].inputs[1].overwritten;
      const Tensor result =
          updates ? Tensor{layout, type, inputs[1].variables}
                  : builder.add_tensor(layout, type, builder.tensor_storage(tensors[i].name));
      operands.push_back({inputs.front(), result});
      if (inputs.size() > (updates ? 2 : 1)) {
        operands.back().scale = inputs.back();
      }
      tensors[i].results = {result};
    }
    reduction::lower(m_plan, operands, builder);
  }

 private:
  reduction::Plan m_plan;
};

}  // namespace

PlanCandidates plan_reduce(PlanRequests requests, const PlanTarget& target) {
  return sole_candidate(std::make_shared<ReducePlan>(requests, target.machine, target.tiles));
}

}  // namespace tilesim::compiler
