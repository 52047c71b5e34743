#include "models/compiler/planners/planner.hpp"

#include "models/compiler/planners/static_sparse/plan.hpp"

namespace tilesim::compiler {
namespace static_sparse {
namespace {

// Positions among the op's inputs, of which x is the first.
constexpr std::size_t values_input = 1 + SparseStorage::values_tensor;
constexpr std::size_t meta_info_input = 1 + SparseStorage::meta_info_tensor;

/// The layout of a tensor of one axis that has a range for each job in turn.
template <class SizeOf>
SharedLayout by_job(const Plan& plan, const SizeOf& elements_of) {
  std::vector<Buffer> buffers;
  std::vector<Stretch> stretches;
  Count end = 0;
  for (const TileJob& job : plan.planned.jobs) {
    stretches.push_back({{end, end + elements_of(job)}, std::ssize(buffers)});
    buffers.push_back({plan.tile_of(job), elements_of(job)});
    end += elements_of(job);
  }
  return share(dealt(row_major({end}), std::move(buffers), stretches));
}

Plan plan_of(const SparsePass& op, const StaticLayer& planned, TileSet tiles) {
  const auto activations = [&](const TensorType& type) {
    return linear_activations(type, planned.padded_batch(), planned.layer.block, tiles);
  };
  Plan plan{planned, tiles, activations(op.input_types().front()),
            activations(op.result_types().front())};
  if (planned.jobs.empty()) {
    return plan;
  }
  plan.meta_info = by_job(plan, [](const TileJob& job) { return job.meta_words(); });
  if (planned.fetches_values()) {
    plan.values = linear_values(planned.tensors[SparseStorage::values_tensor].type, tiles);
  } else {
    plan.values.layout = by_job(plan, [&](const TileJob& job) {
      return job.share->entries.size() * planned.block_elements();
    });
  }
  return plan;
}

class StaticPlan final : public OpPlan {
 public:
  StaticPlan(const SparsePass& op, const StaticLayer& planned, TileSet tiles)
      : m_plan(plan_of(op, planned, tiles)) {
    std::vector<InputRequirement> inputs(1 + planned.tensors.size());
    inputs.front() = {.layout = m_plan.inputs.layout, .padded = true};
    inputs[values_input].layout = m_plan.values.layout;
    inputs[meta_info_input].layout = m_plan.meta_info;
    members.push_back({std::move(inputs), {m_plan.result.layout}, facts_of(planned)});
    estimate = planned.price.estimate();
    compute_sets = (planned.jobs.empty() ? 0 : 1) + (needs_sum(planned) ? 1 : 0);
    has_pinned_partition = op.attributes().common.options.partition.has_value();
    notes = notes_on(planned);
    remedies = usual_remedies();
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& mine = tensors.front();
    const Operands operands{mine.inputs.front().variables, mine.inputs[values_input].variables,
                            mine.inputs[meta_info_input].variables};
    std::vector<VariableId> partials;
    if (!m_plan.planned.jobs.empty()) {
      partials = lower_multiply(m_plan, operands, builder);
    }
    mine.results = {builder.add_tensor(m_plan.result.layout, m_plan.planned.layer.data,
                                       builder.tensor_storage(mine.name))};
    lower_sum(m_plan, partials, mine.results.front().variables, builder);
  }

 private:
  Plan m_plan;
};

}  // namespace
}  // namespace static_sparse

/// The types of a layer's weights depend on its partition, so `plan_sparse_layers` has chosen that
/// already.
PlanCandidates plan_static_sparse(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const SparsePass&>(*requests.front().operation);
  ensure(op.attributes().storage != nullptr, "a sparse pass is planned before its layer");
  const auto& planned = dynamic_cast<const static_sparse::StaticLayer&>(*op.attributes().storage);
  return {{planned.price.estimate(), [&op, &planned, tiles = target.tiles] {
             return std::make_shared<static_sparse::StaticPlan>(op, planned, tiles);
           }}};
}

}  // namespace tilesim::compiler
