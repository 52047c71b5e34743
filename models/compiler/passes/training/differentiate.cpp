// Reverse-mode differentiation. The ops are visited from the loss back to the weights, and each
// op's rule turns the gradients of its results into those of its inputs.
#include <cmath>
#include <set>

#include "models/compiler/gradients/rules.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/compiler/passes/training/forward_values.hpp"
#include "models/compiler/passes/training/gradient_sums.hpp"
#include "models/compiler/schedule/order.hpp"

namespace tilesim::compiler {
namespace {

/// The order in which ops are differentiated. Each comes after all the readers of its results.
/// Stages go from last to first. Within a stage, slices go from first to last, so that a slice's
/// backward pass can follow its forward pass.
std::vector<OpId> backward_order(const Graph& graph) {
  std::vector<Count> positions(graph.ops.size());
  std::vector<Count> readers_left(graph.ops.size());
  Count position = 0;
  for (const OpId id : runnable_ops(graph)) {
    positions[index(id)] = position++;
    for (const OpId earlier : graph.awaited_by(graph[id])) {
      ++readers_left[index(earlier)];
    }
  }
  std::map<std::array<Count, 3>, OpId> ready;
  const auto offer = [&](OpId id) {
    const Op& op = graph[id];
    if (readers_left[index(id)] == 0) {
      const Count moment = op.context.stage + op.context.execution_phase;
      ready[{-moment, op.slice.value_or(-1), -positions[index(id)]}] = id;
    }
  };
  std::ranges::for_each(graph.op_ids(), offer);
  std::vector<OpId> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).mapped());
    for (const OpId earlier : graph.awaited_by(graph[order.back()])) {
      --readers_left[index(earlier)];
      offer(earlier);
    }
  }
  return order;
}

/// The loss scale: the gradient that each of a step's loss terms starts with. The true value, 1 /
/// terms, would underflow in half, and with 1 the sum would overflow. So it is a power of two near
/// their geometric mean.
double loss_scale_for(double terms) {
  return std::exp2(-std::ceil(std::log2(terms) / 2));
}

bool joins_slices(const Op& op) {
  return op.is_auxiliary && view_attributes<ConcatAttributes>(op.operation) != nullptr;
}

class Differentiator final : public GradientContext {
 public:
  Differentiator(Graph graph, const RunSettings& run)
      : m_editor(std::move(graph)),
        m_run(run),
        m_pipeline(m_graph, *run.train),
        m_loss(m_editor.output(m_editor.training.loss_output).value),
        m_active(prepare_forward_ops()),
        m_forward(m_editor, m_writer, run.train->recompute),
        m_sums(m_editor, m_writer, *run.train, needs_accumulators()) {}

  Graph run() && {
    const std::vector<OpId> order = backward_order(m_graph);
    seed_loss();
    for (const OpId id : order) {
      const auto has_gradient = [&](ValueId result) { return m_sums.has_any(result); };
      if (std::ranges::any_of(m_graph[id].results, has_gradient)) {
        m_writer.serve(m_graph[id]);
        blaming(served().origin, "ops." + served().name, [&] { add_gradients(*this); });
      }
    }
    for (TrainedWeight& weight : m_editor.training.weights) {
      weight.gradients = m_sums.finish(weight.value);
    }
    return std::move(m_editor).finish();
  }

  const Operation& operation() const override { return without_casts(*served().operation); }
  std::size_t input_count() const override { return served().inputs.size(); }
  TensorType input_type(std::size_t input) const override { return type_of(own_input(input)); }
  TensorType type_of(ValueId value) const override { return m_graph[value].type; }
  ValueId input(std::size_t input) override { return m_forward.get(own_input(input)); }
  ValueId result(std::size_t result) override { return m_forward.get(served().results.at(result)); }
  ValueId gradient(std::size_t result) override {
    return m_sums.total_of(served().results.at(result));
  }
  bool needs(std::size_t input) const override { return m_active[index(own_input(input))]; }

  void give(std::size_t input, ValueId gradient) override {
    if (joins_slices(served())) {
      m_graph[gradient].needs_relayout = true;
    }
    m_sums.add(own_input(input), gradient);
  }
  void give_range(std::size_t input, Count axis, Interval range, ValueId gradient) override {
    m_sums.add_range(own_input(input), axis, range, gradient);
  }
  void give_slices(std::size_t input, const ScatterAttributes& scatter, ValueId indices,
                   ValueId slices) override {
    m_sums.add_slices(own_input(input), scatter, indices, slices);
  }
  void mark_operand_gradient(std::size_t operand, ValueId product) override {
    m_graph[*m_graph[product].producer].differentiated_operand = operand;
  }

  ValueId filled(const TensorType& type, double value) override {
    return m_writer.filled(type, value);
  }
  ValueId constant(const Array& values) override {
    return m_editor.add_constant(served().name + " (constant)", values.type(),
                                 GeneratedData([values] { return values; }));
  }
  std::vector<ValueId> add_operation(std::string_view part, const SharedOperation& operation,
                                     const std::vector<ValueId>& inputs) override {
    return m_writer.add_operation(part, operation, inputs);
  }

 private:
  const Op& served() const { return m_writer.served(); }
  ValueId own_input(std::size_t input) const { return served().inputs.at(input); }

  /// Makes the forward ops keep the extra results that their rules read. Returns, for each value,
  /// whether it has a gradient.
  std::vector<bool> prepare_forward_ops() {
    std::vector<bool> active = active_values(m_graph, m_editor.training.weight_values(), m_loss);
    for (const OpId id : m_graph.op_ids()) {
      if (std::ranges::any_of(m_graph[id].results, [&](ValueId v) { return active[index(v)]; })) {
        m_editor.set_operation(id, for_training(m_graph[id].operation));
      }
    }
    return active;
  }

  /// Whether gradients are summed in accumulators. Otherwise a gradient passes straight to the
  /// update, which works only if it is computed once a step, in the turn before the update.
  bool needs_accumulators() const {
    return m_run.train->accumulation > 1 || m_pipeline.forward_stages() > 1 ||
           m_run.overlaps_host() || m_run.batch.factor > 1;
  }

  /// Gives the loss its initial gradient. Each slice gets its own, so that its backward pass waits
  /// for no other slice.
  void seed_loss() {
    const double terms = static_cast<double>(type_of(m_loss).elements()) *
                         static_cast<double>(m_run.train->accumulation * m_run.replicas);
    const double scale = loss_scale_for(terms);
    m_editor.training.gradient_factor = 1 / (scale * terms);
    const Op& last = m_graph[*m_graph[m_loss].producer];
    for (const ValueId loss : joins_slices(last) ? last.inputs : std::vector{m_loss}) {
      m_writer.serve(m_graph[*m_graph[loss].producer]);
      m_sums.add(loss, m_writer.filled(gradient_type_of(type_of(loss)), scale));
    }
  }

  TrainingEditor m_editor;
  Graph& m_graph = m_editor.graph;
  const RunSettings& m_run;
  TrainingPipeline m_pipeline;
  ValueId m_loss;
  std::vector<bool> m_active;  ///< For each forward value, whether it has a gradient.
  BackwardWriter m_writer{m_editor, m_pipeline};
  ForwardValues m_forward;
  GradientSums m_sums;
};

}  // namespace

Graph differentiate(Graph graph, const RunSettings& run) {
  return Differentiator(std::move(graph), run).run();
}

}  // namespace tilesim::compiler
