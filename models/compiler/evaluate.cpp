// How much a graph magnifies rounding depends on its values. So the reference runs twice, once with
// noise added to every result, and the outputs may be off by a few times what that changes.
#include "models/compiler/evaluate.hpp"

#include <algorithm>

#include "models/compiler/ops/reference.hpp"
#include "models/compiler/schedule/order.hpp"
#include "models/core/parallel.hpp"

namespace tilesim::compiler {
namespace {

constexpr double spread_margin = 3;

class Evaluator {
 public:
  Evaluator(const Workload& workload, std::span<const PerReplica<Array>> sources)
      : m_graph(workload.graph),
        m_schedule(workload.schedule),
        m_replicas(workload.run.replicas),
        m_sources(sources),
        m_results(m_graph.values.size()),
        m_uses_left(m_graph.use_counts()) {}

  std::vector<PerReplica<Reference>> run(ReferenceState& state) && {
    const Count step = state.steps_done++;
    const auto held_in = [&](ValueId tensor) -> PerReplica<EvaluatedValue>& {
      return state.updated[{tensor, step % m_schedule.copies_of(index(tensor))}];
    };
    for (const Output& output : m_graph.outputs) {
      if (output.state) {
        m_results[index(*output.state)] = held_in(*output.state);
      }
    }
    for (const OpId id : runnable_ops(m_graph)) {
      if (!m_graph[id].results.empty()) {
        blaming(m_graph[id].origin, "ops." + m_graph[id].name, [&] { evaluate_op(id); });
      }
    }
    std::vector<PerReplica<Reference>> outputs;
    for (const Output& output : m_graph.outputs) {
      PerReplica<Reference>& references = outputs.emplace_back();
      for (Count replica = 0; replica < m_replicas; ++replica) {
        const bool is_shared = replica > 0 && is_as_on_first(output.value, replica);
        references.push_back(is_shared ? references.front() : reference_of(output.value, replica));
      }
    }
    for (const Output& output : m_graph.outputs) {
      if (output.state) {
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
    return result != nullptr ? result->plain.values : *m_sources[index(value)][replica];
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
        EvaluatedValue{std::move(plain), shaken(std::move(noisy), key), spread});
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

  const Graph& m_graph;
  const Schedule& m_schedule;
  Count m_replicas;
  std::span<const PerReplica<Array>> m_sources;
  std::vector<PerReplica<EvaluatedValue>> m_results;  ///< By value, while it is needed.
  std::vector<Count> m_uses_left;
};

}  // namespace

std::vector<PerReplica<Reference>> evaluate(const Workload& workload,
                                            std::span<const PerReplica<Array>> sources,
                                            ReferenceState& state) {
  return Evaluator(workload, sources).run(state);
}

bool has_state(const Workload& workload) {
  return std::ranges::any_of(workload.graph.outputs,
                             [](const Output& output) { return output.state.has_value(); });
}

}  // namespace tilesim::compiler
