// A weight that several chips read is updated on the first of them. Once a step, the others send it
// their gradients and receive the new weight.
#include <set>

#include <boost/algorithm/string.hpp>

#include "models/compiler/ops/views.hpp"
#include "models/compiler/passes/auxiliary_ops.hpp"
#include "models/compiler/passes/training/gradient_sums.hpp"
#include "models/compiler/passes/training/optimisers.hpp"

namespace tilesim::compiler {
namespace {

/// A weight's name without repeat numbers: "encoder/3/w" gives "encoder/*/w".
std::string family_of_weight(const std::string& name) {
  std::vector<std::string> levels;
  boost::split(levels, name, boost::is_any_of("/"));
  std::replace_if(
      levels.begin(), levels.end() - 1,
      [](const std::string& level) { return boost::all(level, boost::is_digit()); }, "*");
  return boost::join(levels, "/");
}

class OptimiserAdder {
 public:
  OptimiserAdder(Graph graph, const RunSettings& run, Bytes batch_bytes)
      : m_editor(std::move(graph)),
        m_run(run),
        m_batch_bytes(batch_bytes),
        m_readers(m_graph.readers()) {
    for (const Op& op : m_graph.ops) {
      m_batch.stage = std::max(m_batch.stage, op.context.stage);
      m_batch.execution_phase = std::max(m_batch.execution_phase, op.context.execution_phase + 1);
    }
  }

  Graph run() && {
    copy_views_of_weights();
    // Weights are sorted by chip and then by falling size. So those of one shape are neighbours,
    // and the small ones share a batch.
    std::vector<TrainedWeight> weights = m_editor.training.weights;
    std::ranges::stable_sort(weights, std::greater{}, [&](const TrainedWeight& weight) {
      const TensorType& type = m_graph[weight.value].type;
      return std::tuple(-*chips_reading(weight).begin(), type.elements(), type.shape);
    });
    for (const TrainedWeight& weight : weights) {
      const SourceTraits traits = *m_graph.traits_of(weight.value);
      blaming(traits.origin, "tensors." + m_graph[weight.value].name,
              [&] { add_update(weight, traits); });
    }
    return std::move(m_editor).finish();
  }

 private:
  std::set<Count> chips_reading(const TrainedWeight& weight) const {
    std::set<Count> chips;
    for (const OpId reader : m_readers[index(weight.value)]) {
      chips.insert(m_graph[reader].context.chip);
    }
    return chips;
  }

  /// Copies each output that is a view of a trained weight. It must show what the forward pass saw,
  /// and the update would change it.
  void copy_views_of_weights() {
    std::set<ValueId> views;
    for (const TrainedWeight& weight : m_editor.training.weights) {
      const std::vector<ValueId> values = m_graph.with_views(weight.value, m_readers);
      views.insert(values.begin() + 1, values.end());
    }
    for (Output& output : m_graph.outputs) {
      if (views.contains(output.value) && output.location == Location::Chip) {
        const Op copy = part_of_op(m_graph[*m_graph[output.value].producer], "keep");
        output.value = add_move(m_graph, copy, OpCategory::Copy, {output.value});
      }
    }
  }

  void add_update(const TrainedWeight& weight, const SourceTraits& traits) {
    std::set<Count> chips = chips_reading(weight);
    const Count home = *chips.begin();
    const Value value = m_graph[weight.value];
    UpdateWriter writer(m_editor, model_op(value.name, traits.origin, next_context(home, value)));
    const UpdateInputs inputs{
        .weight = m_editor.alias_of(weight.value),
        .gradient = sum_over_chips(writer, weight),
        .gradient_factor = m_editor.training.gradient_factor,
        .group = traits.replica_group.value_or(ReplicaGroup{.size = m_run.replicas}),
        .correction = correction_on(home),
        .has_accumulator = accumulates_on(home, weight)};
    const auto [updated, accumulator] = add_weight_update(writer, inputs, m_run);
    restart_accumulators(writer, weight, accumulator);

    Output& output = m_editor.output(weight.output);
    if (traits.location == Location::Remote) {
      output.value = updated;
      output.state = inputs.weight;
      return;
    }
    output.value = writer.overwrite(inputs.weight, updated);
    output.state.reset();
    chips.erase(home);
    for (const Count chip : chips) {
      writer.on_chip(chip).overwrite(m_editor.alias_of(weight.value), updated);
    }
  }

  static Op model_op(const std::string& name, const Origin& origin,
                     const ExecutionContext& context) {
    Op op{name, family_of_weight(name), origin, "update"};
    op.context = context;
    return op;
  }

  /// Adds a weight to the open batch, or starts a new batch. Returns the context of that batch's
  /// first phase.
  ExecutionContext next_context(Count chip, const Value& weight) {
    // An update needs room for the gradient, and for up to two floats of state per element.
    const Bytes bytes =
        weight.type.bytes() + bytes_of(ElementType::Float, weight.type.elements()) * 2;
    if (chip != m_batch.chip || (m_filled > Bytes(0) && bytes > m_batch_bytes - m_filled)) {
      m_batch.chip = chip;
      m_batch.execution_phase += phases_per_update;
      m_filled = Bytes(0);
    }
    m_filled += bytes;
    return m_batch;
  }

  ValueId sum_over_chips(UpdateWriter& writer, const TrainedWeight& weight) {
    const TensorType type = gradient_type_of(m_graph[weight.value].type);
    std::optional<ValueId> sum;
    for (const auto& [chip, gradient] : weight.gradients) {
      ValueId term = gradient;
      if (chip != writer.chip()) {
        // Only an op's result can be sent to another chip, so the accumulator is passed through a
        // view.
        term = writer.on_chip(chip).add(ReshapeAttributes{type.shape}, {gradient});
      }
      sum = sum ? writer.apply(kernels::PointwiseFunction::Add, {*sum, term}) : term;
    }
    return sum ? *sum
               : writer.add(ExpandAttributes{type.shape}, {m_editor.scalar(type.element, 0)});
  }

  bool accumulates_on(Count chip, const TrainedWeight& weight) const {
    return std::ranges::any_of(weight.gradients, [&](const LocalGradient& gradient) {
      return gradient.chip == chip && m_graph.role_of(gradient.value) == SourceRole::Accumulator;
    });
  }

  /// Resets a weight's accumulators for the next step. The one on the writer's chip is set to
  /// `own`, if that is given, and the rest are cleared.
  void restart_accumulators(const UpdateWriter& writer, const TrainedWeight& weight,
                            std::optional<ValueId> own) {
    for (const auto& [chip, gradient] : weight.gradients) {
      if (m_graph.role_of(gradient) != SourceRole::Accumulator) {
        continue;
      }
      UpdateWriter local = writer.on_chip(chip);
      const ValueId start =
          own && chip == writer.chip()
              ? *own
              : local.apply(kernels::PointwiseFunction::Affine, {gradient}, {0, 0});
      local.overwrite(gradient, start);
    }
  }

  BiasCorrection correction_on(Count chip) {
    const auto [entry, is_new] = m_corrections.try_emplace(chip);
    if (is_new && has_moments(m_run.train->optimiser)) {
      UpdateWriter writer(m_editor, model_op("bias correction", m_run.train->origin, m_batch));
      entry->second = add_bias_correction(writer, *m_run.train);
    }
    return entry->second;
  }

  TrainingEditor m_editor;
  Graph& m_graph = m_editor.graph;
  const RunSettings& m_run;
  Bytes m_batch_bytes;
  /// The readers of each value, before the update was added.
  std::vector<std::vector<OpId>> m_readers;
  ExecutionContext m_batch{.role = OpRole::Update};  ///< The first phase of the open batch.
  Bytes m_filled;                                    ///< The bytes of the open batch.
  std::map<Count, BiasCorrection> m_corrections;     ///< By chip.
};

}  // namespace

Graph add_optimiser(Graph graph, const RunSettings& run, Bytes batch_bytes) {
  return OptimiserAdder(std::move(graph), run, batch_bytes).run();
}

}  // namespace tilesim::compiler
