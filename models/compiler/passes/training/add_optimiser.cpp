// A weight that several chips read is updated on the first of them. The others send it their
// gradients, and are sent the new weight, once a step.
#include <set>

#include <boost/algorithm/string.hpp>

#include "models/compiler/ops/views.hpp"
#include "models/compiler/passes/training/gradient_sums.hpp"
#include "models/compiler/passes/training/optimisers.hpp"

namespace tilesim::compiler {
namespace {

/// "encoder/3/w" is of the family "encoder/*/w".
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
      m_start.stage = std::max(m_start.stage, op.context.stage);
      m_start.execution_phase = std::max(m_start.execution_phase, op.context.execution_phase + 1);
    }
  }

  Graph run() && {
    copy_views_of_weights();
    for (const TrainedWeight& weight : m_editor.training.weights) {
      const SourceTraits traits = m_graph.source_traits[m_graph[weight.value].portion->tensor];
      blaming(traits.origin, "tensors." + m_graph[weight.value].name,
              [&] { add_update(weight, traits); });
    }
    return std::move(m_editor).finish();
  }

 private:
  /// The weights that one chip has updated so far.
  struct Batches {
    Count closed = 0;
    Bytes open_bytes;
  };

  /// An output shows what the forward pass saw, so it cannot lie in memory that the update changes.
  void copy_views_of_weights() {
    std::set<ValueId> views;
    for (const TrainedWeight& weight : m_editor.training.weights) {
      const std::vector<ValueId> values = m_graph.with_views(weight.value, m_readers);
      views.insert(values.begin() + 1, values.end());
    }
    for (Output& output : m_graph.outputs) {
      if (views.contains(output.value) && output.location == Location::Chip) {
        const Op copy = part_of_op(m_graph[*m_graph[output.value].producer], "keep");
        output.value = m_editor.add_move(copy, OpCategory::Copy, {output.value});
      }
    }
  }

  void add_update(const TrainedWeight& weight, const SourceTraits& traits) {
    std::set<Count> chips;
    for (const OpId reader : m_readers[index(weight.value)]) {
      chips.insert(m_graph[reader].context.chip);
    }
    const Count home = *chips.begin();
    const Value value = m_graph[weight.value];
    UpdateWriter writer(m_editor, model_op(value.name, traits.origin, next_context(home, value)));
    const UpdateInputs inputs{
        .weight = m_editor.alias_of(weight.value),
        .gradient = sum_over_chips(writer, weight),
        .gradient_factor = m_editor.training.gradient_factor,
        .group = traits.replica_group.value_or(ReplicaGroup{.size = m_run.replicas}),
        .correction = correction_on(home)};
    const ValueId updated = add_weight_update(writer, inputs, m_run);
    clear_accumulators(writer, weight);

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

  /// The first phase of the batch that a weight joins.
  ExecutionContext next_context(Count chip, const Value& weight) {
    // Beside its gradient's size, an update takes up to two floats of state for each element.
    const Bytes bytes =
        weight.type.bytes() + bytes_of(ElementType::Float, weight.type.elements()) * 2;
    Batches& batches = m_batches[chip];
    if (batches.open_bytes > Bytes(0) && bytes > m_batch_bytes - batches.open_bytes) {
      batches = {batches.closed + 1, Bytes(0)};
    }
    batches.open_bytes += bytes;
    ExecutionContext context = m_start;
    context.chip = chip;
    context.execution_phase += batches.closed * phases_per_update;
    return context;
  }

  ValueId sum_over_chips(UpdateWriter& writer, const TrainedWeight& weight) {
    const TensorType type = gradient_type_of(m_graph[weight.value].type);
    std::optional<ValueId> sum;
    for (const auto& [chip, gradient] : weight.gradients) {
      // A view on its own chip lets an accumulator be sent, as any op's result is.
      const ValueId term = chip == writer.chip() ? gradient
                                                 : writer.on_chip(chip).add(
                                                       ReshapeAttributes{type.shape}, {gradient});
      sum = sum ? writer.apply(kernels::PointwiseFunction::Add, {*sum, term}) : term;
    }
    return sum ? *sum
               : writer.add(ExpandAttributes{type.shape}, {m_editor.scalar(type.element, 0)});
  }

  void clear_accumulators(const UpdateWriter& writer, const TrainedWeight& weight) {
    for (const auto& [chip, gradient] : weight.gradients) {
      if (m_graph.role_of(gradient) == SourceRole::Accumulator) {
        UpdateWriter local = writer.on_chip(chip);
        local.overwrite(gradient,
                        local.apply(kernels::PointwiseFunction::Affine, {gradient}, {0, 0}));
      }
    }
  }

  BiasCorrection correction_on(Count chip) {
    const auto [entry, is_new] = m_corrections.try_emplace(chip);
    if (is_new && has_moments(m_run.train->optimiser)) {
      UpdateWriter writer =
          UpdateWriter(m_editor, model_op("bias correction", m_run.train->origin, m_start))
              .on_chip(chip);
      entry->second = add_bias_correction(writer, *m_run.train);
    }
    return entry->second;
  }

  TrainingEditor m_editor;
  Graph& m_graph = m_editor.graph;
  const RunSettings& m_run;
  Bytes m_batch_bytes;
  std::vector<std::vector<OpId>> m_readers;  ///< By value, before the update.
  ExecutionContext m_start{.role = OpRole::Update};
  std::map<Count, Batches> m_batches;             ///< By chip.
  std::map<Count, BiasCorrection> m_corrections;  ///< By chip.
};

}  // namespace

Graph add_optimiser(Graph graph, const RunSettings& run, Bytes batch_bytes) {
  return OptimiserAdder(std::move(graph), run, batch_bytes).run();
}

}  // namespace tilesim::compiler
