// A dropout is planned as a pointwise op that scales x. The micro-batch's number and the key are
// broadcast to its tiles.
#include "models/compiler/planners/planner.hpp"

#include <map>

#include "models/compiler/ops/dropout.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"
#include "models/kernels/dropout.hpp"

namespace tilesim::compiler {
namespace {

class DropoutPlan final : public OpPlan {
 public:
  DropoutPlan(const PlanRequest& member, const PlanTarget& target)
      : m_op(dynamic_cast<const Dropout&>(*member.operation)) {
    pointwise::Request request{
        kernels::PointwiseFunction::DropoutScale, m_op.input_types().front(), {}, {m_op.scale()}};
    for (std::size_t i = 0; i < member.inputs.size(); ++i) {
      const bool may_overwrite = i == 0 && member.is_last_use[i];
      request.inputs.push_back({m_op.input_types()[i], member.inputs[i], may_overwrite});
    }
    m_plan = pointwise::plan(request, target.tiles);
    add_estimate(estimate, m_plan, m_phases, target.machine);
    compute_sets = 1;
    members.push_back(pointwise::layouts_of(m_plan));
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    const std::vector<Tensor> operands = pointwise::fetch_operands(
        m_plan, own.inputs, m_phases, builder.tensor_storage(own.name), builder);
    std::map<TileId, kernels::DropoutTask> tasks = tasks_by_tile(operands);
    std::vector<Launch> launches = pointwise::launches_of(m_plan, std::span(operands).first(2));
    for (Launch& launch : launches) {
      kernels::DropoutTask& task = tasks.at(launch.tile);
      task.loop = std::move(launch.vertex);
      launch.vertex = kernels::make_vertex(std::move(task));
    }
    builder.compute(m_phases.compute, std::move(launches));
    own.results = {operands.front()};
  }

 private:
  /// Each tile's task, still without its `loop`. `operands` are the output and then the inputs.
  std::map<TileId, kernels::DropoutTask> tasks_by_tile(std::span<const Tensor> operands) const {
    const Layout& output = *m_plan.output;
    const std::vector<Count> strides = row_major_strides(m_op.whole_shape());
    const Count first_index = m_op.first_index();
    std::map<TileId, kernels::DropoutTask> tasks;
    for (std::size_t position = 0; position < output.pieces.size(); ++position) {
      const auto scalar = [&](std::size_t input) {
        const Tensor& tensor = operands[input + 1];
        const Piece& fed = tensor.layout->pieces[m_plan.feeds[input][position]];
        return Region{tensor.variables[fed.buffer], fed.offset, 1};
      };
      const Piece& piece = output.pieces[position];
      kernels::DropoutTask& task = tasks[output.buffers[piece.buffer].tile];
      task.rate = m_op.attributes().rate;
      task.elements = element_count(m_op.whole_shape());
      task.number = scalar(Dropout::number_input);
      task.key = scalar(Dropout::key_input);
      task.blocks.push_back(block_of(piece, operands.front(), strides, first_index));
    }
    return tasks;
  }

  /// The masked block for one piece of the output. `strides` are those of the whole tensor, in
  /// which the output starts at `first_index`.
  static kernels::MaskedBlock block_of(const Piece& piece, const Tensor& output,
                                       std::span<const Count> strides, Count first_index) {
    kernels::MaskedBlock block{output.variables[piece.buffer], piece.offset, first_index};
    for (std::size_t axis = 0; axis < piece.box.size(); ++axis) {
      block.first_index += piece.box[axis].begin * strides[axis];
    }
    for (const Level& level : levels_of(piece)) {
      block.loops.push_back({level.count, level.stride, level.index_step * strides[level.axis]});
    }
    return block;
  }

  Dropout m_op;
  pointwise::PhaseNames m_phases{"broadcast", "compute"};
  pointwise::Plan m_plan;
};

}  // namespace

PlanCandidates plan_dropout(PlanRequests requests, const PlanTarget& target) {
  PlanRequest request = requests.front();
  if (!request.operation->is_view()) {
    return sole_candidate(std::make_shared<DropoutPlan>(request, target));
  }
  const TensorTypes& inputs = request.operation->input_types();
  const View identity(ReshapeAttributes{inputs.front().shape}, inputs);
  request.operation = &identity;
  return plan_view(std::span(&request, 1), target);
}

}  // namespace tilesim::compiler
