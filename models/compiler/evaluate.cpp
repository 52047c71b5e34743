// How much a graph magnifies rounding depends on its values. So the reference runs twice, once with
// noise added to every result, and the outputs may be off by a few times what that changes.
#include "models/compiler/evaluate.hpp"

#include <algorithm>

#include "models/compiler/ops/reference.hpp"
#include "models/compiler/passes/training/training.hpp"
#include "models/compiler/schedule/order.hpp"
#include "models/core/parallel.hpp"

namespace tilesim::compiler {
namespace {

constexpr double spread_margin = 3;

/// The first values of a tensor that training adds.
PerReplica<Array> first_values_of(const Source& source, Count replicas) {
  PerReplica<Array> values;
  for (Count replica = 0; replica < replicas; ++replica) {
    const auto* generated = std::get_if<GeneratedData>(&source.data);
    const auto* number = std::get_if<double>(&source.data);
    values.push_back(std::make_shared<const Array>(
        generated != nullptr
            ? (*generated)()
            : Array::filled(source.type,
                            number != nullptr ? *number : static_cast<double>(replica))));
  }
  return values;
}

class Evaluator {
 public:
  Evaluator(const Workload& workload, std::span<const PerReplica<Array>> sources,
            ReferenceState& state)
      : m_workload(workload),
        m_graph(state.training_step ? *state.training_step : workload.graph),
        m_state(state),
        m_micro_batch(state.micro_batches_done++),
        m_replicas(workload.run.replicas),
        m_sources(sources.begin(), sources.begin() + std::ssize(workload.graph.source_traits)),
        m_results(m_graph.values.size()),
        m_uses_left(m_graph.use_counts()) {
    if (state.training_step) {
      for (const Source& source : m_graph.training->sources) {
        m_sources.push_back(first_values_of(source, m_replicas));
      }
    }
  }

  std::vector<PerReplica<Reference>> run() && {
    const std::optional<TrainSettings>& train = m_workload.run.train;
    const std::vector<OpId> order = runnable_ops(m_graph);
    evaluate_ops(order, false);
    if (train && (m_micro_batch + 1) % train->accumulation == 0) {
      evaluate_ops(order, true);
    }
    std::vector<PerReplica<Reference>> outputs;
    for (const Output& output : m_graph.outputs) {
      outputs.push_back(references_of(shown_by(output)));
    }
    for (const Output& output : m_graph.outputs) {
      if (output.state && m_graph.role_of(*output.state) == SourceRole::Given) {
        held_in(*output.state) = evaluated(output.value);
      }
    }
    return outputs;
  }

 private:
  using Results = std::vector<std::shared_ptr<const EvaluatedValue>>;

  /// The inputs of one evaluation.
  struct Operands {
    std::vector<const Array*> plain;
    std::vector<const Array*> noisy;
    double coarsest = 0;
    double magnitude = 0;
  };

  PerReplica<EvaluatedValue>& held_in(ValueId state) {
    const Count tensor = m_graph[state].portion->tensor;
    const bool is_per_request = m_graph.source_traits[tensor].is_per_request;
    return m_state
        .updated[{tensor, is_per_request ? m_micro_batch % m_workload.schedule.stages : 0}];
  }

  /// Evaluates the ops of the update, or else all the others. They start from the state as it is.
  void evaluate_ops(std::span<const OpId> order, bool of_update) {
    for (const OpId id : order) {
      if ((m_graph[id].context.role == OpRole::Update) == of_update) {
        std::ranges::for_each(m_graph[id].inputs, [&](ValueId input) { recall(input); });
      }
    }
    for (const OpId id : order) {
      const Op& op = m_graph[id];
      if ((op.context.role == OpRole::Update) != of_update || op.results.empty()) {
        continue;
      }
      if (op.category == OpCategory::Compute) {
        blaming(op.origin, "ops." + op.name, [&] { evaluate_op(id); });
        continue;
      }
      m_results[index(op.results.front())] = evaluated(op.inputs.back());
      if (op.category == OpCategory::Update) {
        held_in(op.inputs.front()) = m_results[index(op.results.front())];
      }
    }
  }

  /// Gives a value of some state what earlier micro-batches have left there.
  void recall(ValueId value) {
    const std::optional<Portion>& portion = m_graph[value].portion;
    if (portion && m_graph.source_traits[portion->tensor].is_state) {
      m_results[index(value)] = held_in(value);
    }
  }

  /// Until a step's update has run, a trained weight's output shows the weight as it is.
  ValueId shown_by(const Output& output) {
    const std::optional<OpId> producer = m_graph[output.value].producer;
    const bool is_update = producer && m_graph[*producer].category == OpCategory::Update;
    const ValueId shown = is_update ? m_graph[*producer].inputs.front() : output.value;
    recall(shown);
    return shown;
  }

  PerReplica<Reference> references_of(ValueId value) const {
    PerReplica<Reference> references;
    for (Count replica = 0; replica < m_replicas; ++replica) {
      const bool is_shared = replica > 0 && is_as_on_first(value, replica);
      references.push_back(is_shared ? references.front() : reference_of(value, replica));
    }
    return references;
  }

  PerReplica<EvaluatedValue> evaluated(ValueId value) const {
    PerReplica<EvaluatedValue> values = m_results[index(value)];
    for (Count replica = std::ssize(values); replica < m_replicas; ++replica) {
      const Array& given = values_of(value, replica);
      values.push_back(std::make_shared<const EvaluatedValue>(EvaluatedValue{{given}, given}));
    }
    return values;
  }

  /// Null for a source that no step has updated.
  const EvaluatedValue* result_of(ValueId value, Count replica) const {
    const PerReplica<EvaluatedValue>& results = m_results[index(value)];
    return results.empty() ? nullptr : results[replica].get();
  }

  const Array& values_of(ValueId value, Count replica) const {
    const EvaluatedValue* result = result_of(value, replica);
    return result != nullptr ? result->plain.values
                             : *m_sources[m_graph[value].portion->tensor][replica];
  }

  bool is_as_on_first(ValueId value, Count replica) const {
    return &values_of(value, replica) == &values_of(value, 0);
  }

  std::shared_ptr<const Reference> reference_of(ValueId value, Count replica) const {
    const EvaluatedValue* result = result_of(value, replica);
    Reference reference = result != nullptr ? result->plain : Reference{values_of(value, replica)};
    reference.tolerance += result != nullptr ? spread_margin * result->spread : 0;
    return std::make_shared<const Reference>(std::move(reference));
  }

  void add_operand(Operands& operands, ValueId value, Count replica) const {
    const EvaluatedValue* result = result_of(value, replica);
    operands.plain.push_back(&values_of(value, replica));
    operands.noisy.push_back(result != nullptr ? &result->noisy : operands.plain.back());
    if (result != nullptr) {
      operands.coarsest = std::max(operands.coarsest, result->plain.tolerance);
      operands.magnitude = std::max(operands.magnitude, result->plain.magnitude);
    }
  }

  /// By result of the op.
  Results evaluate_on(OpId id, Count replica, bool is_collective) const {
    Operands operands;
    for (const ValueId input : m_graph[id].inputs) {
      for (Count holder = 0; holder < (is_collective ? m_replicas : 1); ++holder) {
        add_operand(operands, input, is_collective ? holder : replica);
      }
    }
    const Operation& operation = *m_graph[id].operation;
    std::vector<Reference> of_noisy;
    Background second([&] {
      if (operands.coarsest > 0) {
        of_noisy = operation.evaluate_on(replica, operands.noisy);
      }
    });
    std::vector<Reference> plain = operation.evaluate_on(replica, operands.plain);
    second.wait();
    Results results;
    for (std::size_t i = 0; i < plain.size(); ++i) {
      Reference noisy = of_noisy.empty() ? plain[i] : std::move(of_noisy[i]);
      const RandomKey key =
          i == 0 ? RandomKey(index(id)) : RandomKey(index(id)).with(static_cast<Count>(i));
      results.push_back(with_noise(std::move(plain[i]), std::move(noisy), operands, key));
    }
    return results;
  }

  static std::shared_ptr<const EvaluatedValue> with_noise(Reference plain, Reference noisy,
                                                          const Operands& operands, RandomKey key) {
    const bool is_exact = plain.tolerance == 0;
    plain.magnitude = std::max(
        {plain.magnitude, root_mean_square(plain.values), is_exact ? operands.magnitude : 0});
    plain.tolerance = std::max(plain.tolerance, operands.coarsest);
    const double spread = largest_finite_error(noisy.values, plain);
    return std::make_shared<const EvaluatedValue>(
        EvaluatedValue{std::move(plain), with_rounding_noise(std::move(noisy), key), spread});
  }

  void evaluate_op(OpId id) {
    const Op& op = m_graph[id];
    const AcrossReplicas across = op.operation->across_replicas();
    std::vector<Results> results;  // By replica.
    for (Count replica = 0; replica < m_replicas; ++replica) {
      const auto is_shared = [&](ValueId input) { return is_as_on_first(input, replica); };
      const bool is_alike = across == AcrossReplicas::No ? std::ranges::all_of(op.inputs, is_shared)
                                                         : across == AcrossReplicas::Equalises;
      results.push_back(replica > 0 && is_alike
                            ? results.front()
                            : evaluate_on(id, replica, across != AcrossReplicas::No));
    }
    for (std::size_t i = 0; i < op.results.size(); ++i) {
      PerReplica<EvaluatedValue>& stored = m_results[index(op.results[i])];
      stored.clear();
      for (const Results& of_replica : results) {
        stored.push_back(of_replica[i]);
      }
    }
    for (const ValueId input : op.inputs) {
      if (--m_uses_left[index(input)] == 0) {
        m_results[index(input)].clear();
      }
    }
  }

  const Workload& m_workload;
  const Graph& m_graph;
  ReferenceState& m_state;
  Count m_micro_batch;
  Count m_replicas;
  std::vector<PerReplica<Array>> m_sources;           ///< By tensor.
  std::vector<PerReplica<EvaluatedValue>> m_results;  ///< By value, while it is needed.
  std::vector<Count> m_uses_left;
};

}  // namespace

std::vector<PerReplica<Reference>> evaluate(const Workload& workload,
                                            std::span<const PerReplica<Array>> sources,
                                            ReferenceState& state) {
  if (workload.run.train && !state.training_step) {
    state.training_step = plain_training_step(workload.graph, workload.run);
  }
  return Evaluator(workload, sources, state).run();
}

bool has_state(const Workload& workload) {
  return std::ranges::any_of(workload.graph.outputs,
                             [](const Output& output) { return output.state.has_value(); });
}

}  // namespace tilesim::compiler
