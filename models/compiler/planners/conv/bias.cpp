#include "models/compiler/planners/conv/bias.hpp"

#include "models/tensor/views.hpp"

namespace tilesim::compiler::conv {

Bias::Bias(OpPlan& convolution, const TensorType& result, const PlanTarget& target) {
  OpLayouts& layouts = convolution.members.front();
  const Count channels = result.shape[1];
  const SharedLayout bias = share(linear_layout_at_end({{channels}, result.element}, target.tiles));
  const TensorType by_channel{{channels, 1, 1}, result.element};
  m_plan = pointwise::plan({kernels::PointwiseFunction::Add,
                            result,
                            {{result, layouts.results.front(), true},
                             {by_channel, share(reshaped(*bias, by_channel.shape))}}},
                           target.tiles);
  add_estimate(convolution.estimate, m_plan, m_phases, target.machine);
  ++convolution.compute_sets;
  layouts.inputs.push_back({bias});
  layouts.results = {m_plan.output};
}

Tensor Bias::lower(const Tensor& result, const Tensor& bias, StorageId storage,
                   Builder& builder) const {
  const Tensor by_channel{m_plan.inputs[1], bias.type, bias.variables};
  return pointwise::lower(m_plan, std::array{result, by_channel}, m_phases, storage, builder);
}

}  // namespace tilesim::compiler::conv
