#include "models/compiler/planners/pointwise/plan.hpp"
#include "models/compiler/planners/sparse/dense_layouts.hpp"
#include "models/compiler/planners/sparse/plan.hpp"
#include "models/compiler/planners/sparse/sparse_layer.hpp"

namespace tilesim::compiler {
namespace {

using sparse::Pass;

const SparseLayer& planned_layer_of(const SparsePass& op) {
  ensure(op.attributes().storage != nullptr, "a sparse pass is planned before its layer");
  return dynamic_cast<const SparseLayer&>(*op.attributes().storage);
}

/// What a pass reports is the same whether it runs sparse or dense.
class SparsePassPlan : public OpPlan {
 protected:
  SparsePassPlan(const SparsePass& given, const Machine& machine)
      : op(given), planned(planned_layer_of(given)) {
    estimate = planned.prices.at(index(op.pass())).estimate();
    members.push_back(
        {std::vector<InputRequirement>(own(planned.tensors.size())), {}, facts_of(planned)});
    notes = departures_of(planned);
    remedies = remedies_for(planned, machine);
  }

  bool is_corrected() const { return planned.options.model == CostModel::Corrected; }
  InputRequirement& wanted(std::size_t input) { return members.front().inputs[input]; }
  std::size_t own(std::size_t tensor) const { return op.input_types().size() + tensor; }

  const SparsePass& op;
  const SparseLayer& planned;
};

class BucketPlan final : public SparsePassPlan {
 public:
  BucketPlan(const SparsePass& given, const Machine& machine, TileSet tiles)
      : SparsePassPlan(given, machine),
        m_plan(plan_pass(op.pass(), planned.buckets, planned.pattern, machine, tiles)) {
    if (op.pass() != Pass::GradInput) {
      wanted(0) = {.layout = m_plan.inputs.layout, .priced = is_corrected(), .padded = true};
    }
    if (op.pass() != Pass::Forward) {
      wanted(op.input_types().size() - 1) = {
          .layout = m_plan.gradients.layout, .priced = is_corrected(), .padded = true};
    }
    wanted(own(SparseLayer::values_tensor)).layout = m_plan.values;
    wanted(meta_info_input()).layout = m_plan.meta_info;
    members.front().results = {m_plan.result};
    compute_sets = m_plan.compute_sets();
    has_pinned_partition = planned.options.partition.has_value();
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& mine = tensors.front();
    const sparse::PassVariables variables{mine.inputs.front().variables,
                                          mine.inputs[op.input_types().size() - 1].variables,
                                          mine.inputs[own(SparseLayer::values_tensor)].variables,
                                          mine.inputs[meta_info_input()].variables};
    const auto lower_pass =
        op.pass() == Pass::GradWeights ? sparse::lower_weight_gradient : sparse::lower_product;
    mine.results = {{m_plan.result, planned.layer().data,
                     lower_pass(m_plan, variables, builder.tensor_storage(mine.name), builder)}};
  }

 private:
  std::size_t meta_info_input() const {
    return own(m_plan.reads_transposed_meta_info() ? SparseLayer::gradient_meta_info_tensor
                                                   : SparseLayer::meta_info_tensor);
  }

  sparse::PassPlan m_plan;
};

/// A dense product. The weight gradient is then multiplied by the pattern's mask.
class DensePlan final : public SparsePassPlan {
 public:
  DensePlan(const SparsePass& given, SharedOperation product, const PlanCandidate& dense,
            const Machine& machine, TileSet tiles)
      : SparsePassPlan(given, machine),
        m_product(std::move(product)),
        m_plan(dense.make_plan()),
        m_operands(op.pass() == Pass::GradWeights
                       ? std::array<std::size_t, 2>{1, 0}
                       : std::array{std::size_t{0}, own(SparseLayer::values_tensor)}) {
    const OpLayouts& layouts = m_plan->members.front();
    for (std::size_t i = 0; i < m_operands.size(); ++i) {
      const bool is_weights = m_operands.at(i) == own(SparseLayer::values_tensor);
      const auto view = is_weights ? sparse::as_weights : sparse::as_activations;
      wanted(m_operands.at(i)) = {
          .layout = view(layouts.inputs[i].layout), .priced = is_corrected(), .padded = true};
    }
    const auto view = op.pass() == Pass::GradWeights ? sparse::as_weights : sparse::as_activations;
    m_product_layout = view(layouts.results.front());
    members.front().results = {m_product_layout};
    compute_sets = m_plan->compute_sets;
    estimate = is_corrected() ? m_plan->estimate : estimate;
    if (op.pass() == Pass::GradWeights) {
      const TensorType type = op.result_types().front();
      m_masking = pointwise::plan(
          {kernels::PointwiseFunction::Mul, type, {{type, m_product_layout, true}, {type}}}, tiles);
      wanted(own(SparseLayer::meta_info_tensor)).layout = m_masking->inputs.back();
      members.front().results = {m_masking->output};
      ++compute_sets;
    }
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& mine = tensors.front();
    OpTensors product{mine.name, {mine.inputs[m_operands[0]], mine.inputs[m_operands[1]]}};
    for (std::size_t i = 0; i < m_operands.size(); ++i) {
      product.inputs[i].layout = m_plan->members.front().inputs[i].layout;
    }
    m_plan->lower({&product, 1}, builder);
    product.results.front().layout = m_product_layout;
    mine.results = product.results;
    if (m_masking) {
      const std::array operands{product.results.front(),
                                mine.inputs[own(SparseLayer::meta_info_tensor)]};
      mine.results = {pointwise::lower(*m_masking, operands, {"mask", "mask"},
                                       builder.tensor_storage(mine.name), builder)};
    }
  }

 private:
  SharedOperation m_product;
  std::shared_ptr<OpPlan> m_plan;
  std::array<std::size_t, 2> m_operands;  ///< Among the pass's inputs.
  SharedLayout
      m_product_layout;  ///< The product's result, viewed in the shape that the pass gives.
  std::optional<pointwise::Plan> m_masking;
};

}  // namespace

/// The types of a layer's weights depend on its partition, so `plan_sparse_layers` has ranked the
/// partitions already, and a pass has one candidate.
PlanCandidates plan_sparse_pass(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const SparsePass&>(*requests.front().operation);
  const SparseLayer& planned = planned_layer_of(op);
  Estimate estimate = planned.prices.at(index(op.pass())).estimate();
  if (!planned.runs_dense) {
    return {{estimate, [&op, target] {
               return std::make_shared<BucketPlan>(op, target.machine, target.tiles);
             }}};
  }
  const SharedOperation product = dense_pass(planned, op.pass());
  const PlanCandidate dense = best_dense_plan(*product, target);
  if (planned.options.model == CostModel::Corrected) {
    estimate = dense.estimate;
  }
  return {{estimate, [&op, product, dense, target] {
             return std::make_shared<DensePlan>(op, product, dense, target.machine, target.tiles);
           }}};
}

}  // namespace tilesim::compiler
