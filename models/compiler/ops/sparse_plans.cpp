#include "models/compiler/ops/sparse_pass.hpp"
#include "models/compiler/ops/table.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"
#include "models/compiler/planners/sparse/plan.hpp"

namespace tilesim {
namespace {

using sparse::Pass;

/// What a pass reports is the same whether it runs sparse or dense.
class SparsePassPlan : public UnitPlan {
 protected:
  SparsePassPlan(const Member& member, const Machine& machine)
      : op(dynamic_cast<const SparsePass&>(*member.operation)) {
    estimate = op.sparse->prices.at(index(op.pass)).estimate();
    members.push_back({std::vector<WantedInput>(member.inputs.size()), {}, facts_of(*op.sparse)});
    notes = departures_of(*op.sparse);
    remedies = remedies_for(*op.sparse, machine);
  }

  bool is_corrected() const { return op.sparse->options.model == CostModel::Corrected; }
  WantedInput& wanted(std::size_t input) { return members.front().inputs[input]; }
  std::size_t own(std::size_t tensor) const { return op.dense_inputs() + tensor; }

  const SparsePass& op;
};

class BucketPlan final : public SparsePassPlan {
 public:
  BucketPlan(const Member& member, const Machine& machine, TileSet tiles)
      : SparsePassPlan(member, machine),
        m_plan(plan_pass(op.pass, op.sparse->buckets, op.sparse->pattern, machine, tiles)) {
    if (op.pass != Pass::GradInput) {
      wanted(0) = {.layout = m_plan.inputs.layout, .priced = is_corrected(), .padded = true};
    }
    if (op.pass != Pass::Forward) {
      wanted(op.dense_inputs() - 1) = {
          .layout = m_plan.gradients.layout, .priced = is_corrected(), .padded = true};
    }
    wanted(own(SparseLayer::values_tensor)).layout = m_plan.values;
    wanted(meta_info_input()).layout = m_plan.meta_info;
    members.front().results = {m_plan.result};
    compute_sets = m_plan.compute_sets();
    has_pinned_partition = op.sparse->options.partition.has_value();
  }

  void lower(std::span<MemberTensors> tensors, Builder& builder) const override {
    MemberTensors& mine = tensors.front();
    const sparse::PassVariables variables{mine.inputs.front().variables,
                                          mine.inputs[op.dense_inputs() - 1].variables,
                                          mine.inputs[own(SparseLayer::values_tensor)].variables,
                                          mine.inputs[meta_info_input()].variables};
    const auto lower_pass =
        op.pass == Pass::GradWeights ? sparse::lower_weight_gradient : sparse::lower_product;
    mine.results = {{m_plan.result, op.sparse->layer().data,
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
  DensePlan(const Member& member, const Machine& machine, TileSet tiles)
      : SparsePassPlan(member, machine),
        m_product(dense_pass(*op.sparse, op.pass, machine)),
        m_plan(matmul_kind().plan(std::array{Member{m_product.get(), {}, {}}}, machine, tiles)),
        m_operands(op.pass == Pass::GradWeights
                       ? std::array<std::size_t, 2>{1, 0}
                       : std::array{std::size_t{0}, own(SparseLayer::values_tensor)}) {
    const MemberPlan& terms = m_plan->members.front();
    for (std::size_t i = 0; i < m_operands.size(); ++i) {
      wanted(m_operands.at(i)) = {
          .layout = terms.inputs[i].layout, .priced = is_corrected(), .padded = true};
    }
    members.front().results = terms.results;
    compute_sets = m_plan->compute_sets;
    estimate = is_corrected() ? m_plan->estimate : estimate;
    if (op.pass == Pass::GradWeights) {
      const TensorType type = op.result_types().front();
      m_masking = pointwise::plan(
          {PointwiseFunction::Mul, type, {{type, terms.results.front(), true}, {type}}}, tiles);
      wanted(own(SparseLayer::meta_info_tensor)).layout = m_masking->inputs.back();
      members.front().results = {m_masking->output};
      ++compute_sets;
    }
  }

  void lower(std::span<MemberTensors> tensors, Builder& builder) const override {
    MemberTensors& mine = tensors.front();
    MemberTensors product{mine.name, {mine.inputs[m_operands[0]], mine.inputs[m_operands[1]]}};
    m_plan->lower({&product, 1}, builder);
    mine.results = product.results;
    if (m_masking) {
      const std::array operands{product.results.front(),
                                mine.inputs[own(SparseLayer::meta_info_tensor)]};
      mine.results = {pointwise::lower(*m_masking, operands, {"mask", "mask"},
                                       builder.tensor_storage(mine.name), builder)};
    }
  }

 private:
  std::unique_ptr<Operation> m_product;
  std::unique_ptr<UnitPlan> m_plan;
  std::array<std::size_t, 2> m_operands;  ///< Among the pass's inputs.
  std::optional<pointwise::Plan> m_masking;
};

}  // namespace

std::unique_ptr<UnitPlan> plan_sparse_pass(std::span<const Member> unit, const Machine& machine,
                                           TileSet tiles) {
  if (dynamic_cast<const SparsePass&>(*unit.front().operation).sparse->runs_dense) {
    return std::make_unique<DensePlan>(unit.front(), machine, tiles);
  }
  return std::make_unique<BucketPlan>(unit.front(), machine, tiles);
}

}  // namespace tilesim
