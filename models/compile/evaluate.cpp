// How much a graph magnifies rounding depends on its values. So the reference runs twice, once with
// noise added to every result, and the outputs may be off by a few times what that changes.
#include <algorithm>

#include "models/compile/workload.hpp"

namespace tilesim {
namespace {

constexpr double spread_margin = 3;

class Evaluator {
 public:
  Evaluator(const Workload& workload, const std::vector<Array>& sources)
      : m_workload(workload),
        m_graph(workload.graph),
        m_sources(sources),
        m_results(m_graph.values.size()),
        m_uses_left(m_graph.use_counts()) {}

  std::vector<Reference> run() && {
    for (const Unit& unit : m_workload.order) {
      std::ranges::for_each(unit, [&](OpId id) { evaluate_op(id); });
    }
    std::vector<Reference> outputs;
    for (const ValueId output : m_graph.outputs) {
      const std::optional<Result>& result = m_results[index(output)];
      outputs.push_back(result ? result->plain : Reference{m_sources[index(output)]});
      outputs.back().tolerance += result ? spread_margin * result->spread : 0;
    }
    return outputs;
  }

 private:
  struct Result {
    Reference plain;
    Array noisy;
    double spread = 0;  ///< How far the noise of its inputs moved it.
  };

  void evaluate_op(OpId id) {
    const Op& op = m_graph[id];
    if (op.results.empty()) {
      return;
    }
    std::vector<const Array*> plain_inputs;
    std::vector<const Array*> noisy_inputs;
    double coarsest = 0;
    double magnitude = 0;
    for (const ValueId input : op.inputs) {
      const std::optional<Result>& result = m_results[index(input)];
      plain_inputs.push_back(result ? &result->plain.values : &m_sources[index(input)]);
      noisy_inputs.push_back(result ? &result->noisy : plain_inputs.back());
      coarsest = std::max(coarsest, result ? result->plain.tolerance : 0);
      magnitude = std::max(magnitude, result ? result->plain.magnitude : 0);
    }

    const Operation& operation = *m_workload.operations[index(id)];
    Reference plain = operation.evaluate(plain_inputs);
    Reference noisy = coarsest > 0 ? operation.evaluate(noisy_inputs) : plain;
    const bool is_exact = plain.tolerance == 0;
    plain.magnitude =
        std::max({plain.magnitude, root_mean_square(plain.values), is_exact ? magnitude : 0});
    plain.tolerance = std::max(plain.tolerance, coarsest);
    const double spread = largest_finite_error(noisy.values, plain);
    m_results[index(op.results.front())] = {std::move(plain),
                                            shaken(std::move(noisy), RandomKey(index(id))), spread};
    for (const ValueId input : op.inputs) {
      if (--m_uses_left[index(input)] == 0) {
        m_results[index(input)].reset();
      }
    }
  }

  const Workload& m_workload;
  const Graph& m_graph;
  const std::vector<Array>& m_sources;
  std::vector<std::optional<Result>> m_results;  ///< By value, while it is needed.
  std::vector<Count> m_uses_left;
};

}  // namespace

std::vector<Reference> evaluate(const Workload& workload, const std::vector<Array>& sources) {
  return Evaluator(workload, sources).run();
}

}  // namespace tilesim
