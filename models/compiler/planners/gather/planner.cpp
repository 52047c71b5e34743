#include "models/compiler/planners/planner.hpp"

#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/ops/gather.hpp"
#include "models/compiler/planners/exchange_price.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

class GatherPlan final : public OpPlan {
 public:
  GatherPlan(PlanRequests unit, const Machine& machine, TileSet tiles) {
    const auto& op = dynamic_cast<const Gather&>(*unit.front().operation);
    const SharedLayout& placed = unit.front().inputs.front();
    const SharedLayout table = or_linear(placed, op.input_types().front(), tiles);
    m_picked = share(picked(*table, op.attributes().axis, op.attributes().indices));
    members.push_back({{{table}}, {share(linear_layout(op.result_types().front(), tiles))}, {}});
    ExchangePrices(machine).add_rearrangement(
        estimate, phase, *m_picked, *members.front().results.front(),
        op.input_types().front().element, op.attributes().cost_model);
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    const Tensor& table = own.inputs.front();
    own.results = {builder.add_tensor(members.front().results.front(), table.type,
                                      builder.tensor_storage(own.name))};
    rearrange(builder, {m_picked, table.type, table.variables}, own.results.front(), phase);
  }

 private:
  static constexpr const char* phase = "gather";
  SharedLayout m_picked;
};

}  // namespace

PlanCandidates plan_gather(PlanRequests requests, const PlanTarget& target) {
  return sole_candidate(std::make_shared<GatherPlan>(requests, target.machine, target.tiles));
}

}  // namespace tilesim::compiler
