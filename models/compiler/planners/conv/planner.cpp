#include "models/compiler/planners/planner.hpp"

#include "models/compiler/ops/window.hpp"
#include "models/compiler/ops/window_reference.hpp"
#include "models/compiler/planners/conv/plan.hpp"
#include "models/compiler/planners/conv/report.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

Estimate estimate_of(const conv::Layer& layer, const conv::Choice& choice, const Machine& machine) {
  return conv::Price(layer, choice, conv::product_model(layer, machine)).estimate();
}

class WindowPlan final : public OpPlan {
 public:
  WindowPlan(const Window& op, const conv::Choice& choice, const Machine& machine, TileSet tiles)
      : m_op(op), m_plan(conv::plan(op.layer(), choice, machine, tiles)) {
    const conv::Layer& layer = op.layer();
    OpLayouts& layouts = members.emplace_back(OpLayouts{{}, {m_plan.result}, facts_of(choice)});
    layouts.inputs.push_back({.layout = m_plan.halos,
                              .padded = true,
                              .storage_layout = [this] { return m_plan.image_at_rest(); },
                              .phase = conv::phase::halo});
    if (layer.has_weights()) {
      layouts.inputs.push_back({.layout = m_plan.weights, .priced = true, .padded = true});
    }
    estimate = estimate_of(layer, choice, machine);
    compute_sets = m_plan.compute_sets();
    can_shrink = op.plan_rank() == 0;
    if (op.input_types().size() > 2) {
      plan_bias(machine, tiles);
    }
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    const StorageId storage = builder.tensor_storage(own.name);
    const Tensor& weights = own.inputs[m_op.layer().has_weights() ? 1 : 0];
    own.results = {
        conv::lower(m_plan, own.inputs[0].variables, weights.variables, storage, builder)};
    if (m_bias) {
      const Tensor bias{m_bias->inputs[1], m_op.layer().type, own.inputs[2].variables};
      own.results = {pointwise::lower(*m_bias, std::array{own.results.front(), bias}, m_bias_phases,
                                      storage, builder)};
    }
  }

 private:
  void plan_bias(const Machine& machine, TileSet tiles) {
    const TensorType result = result_of(m_op.layer());
    const Count channels = result.shape[1];
    const SharedLayout bias = share(linear_layout({{channels}, result.element}, tiles));
    const TensorType by_channel{{channels, 1, 1}, result.element};
    m_bias = pointwise::plan(
        {kernels::PointwiseFunction::Add,
         result,
         {{result, m_plan.result, true}, {by_channel, share(reshaped(*bias, by_channel.shape))}}},
        tiles);
    add_estimate(estimate, *m_bias, m_bias_phases, machine);
    ++compute_sets;
    members.front().inputs.push_back({bias});
    members.front().results = {m_bias->output};
  }

  const Window& m_op;
  conv::Plan m_plan;
  pointwise::PhaseNames m_bias_phases{"bias", "bias"};
  std::optional<pointwise::Plan> m_bias;
};

}  // namespace

PlanCandidates plan_window(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const Window&>(*requests.front().operation);
  const conv::Options options{within_limit(op.attributes().search, target).memory_proportion};
  PlanCandidates candidates;
  for (const conv::Choice& choice : conv::best_choices(op.layer(), options, target.machine,
                                                       target.tiles.size, candidates_to_keep(op))) {
    const auto make_plan = [&op, choice, target] {
      return std::make_shared<WindowPlan>(op, choice, target.machine, target.tiles);
    };
    candidates.push_back({estimate_of(op.layer(), choice, target.machine), make_plan});
  }
  return candidates;
}

}  // namespace tilesim::compiler
