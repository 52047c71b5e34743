// A layout that repeats elements can only be the source of a rearrangement. No kernel may write it,
// and no transfer can send it as it is.
#include <map>
#include <set>

#include "models/compiler/ops/views.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/compiler/passes/auxiliary_ops.hpp"
#include "models/compiler/passes/passes.hpp"
#include "models/compiler/schedule/order.hpp"

namespace tilesim::compiler {
namespace {

class ExpansionCopier {
 public:
  explicit ExpansionCopier(Graph& graph) : m_graph(graph) {}

  void visit(OpId id) {
    for (std::size_t i = 0; i < m_graph[id].inputs.size(); ++i) {
      const ValueId input = m_graph[id].inputs[i];
      if (m_repeating.contains(input) && !can_read(m_graph[id], input)) {
        const ValueId copy = written_out(input);
        m_graph[id].inputs[i] = copy;
      }
    }
    if (const Op& op = m_graph[id];
        op.is_view && (repeats(op) || m_repeating.contains(op.inputs.front()))) {
      for (const ValueId result : op.results) {
        m_repeating.insert(result);
        m_graph[result].needs_relayout = true;
      }
    }
  }

  /// A copy of a value in which every element is stored, or the value itself if it repeats nothing.
  ValueId written_out(ValueId value) {
    if (!m_repeating.contains(value)) {
      return value;
    }
    const auto [entry, is_new] = m_copies.try_emplace(value);
    if (is_new) {
      const ExecutionContext& context = m_graph[*m_graph[value].producer].context;
      entry->second = add_move(m_graph, copy_op_for(m_graph, value, context, "expansion"),
                               OpCategory::Copy, {value});
    }
    return entry->second;
  }

 private:
  bool repeats(const Op& view) const {
    return view_attributes<ExpandAttributes>(view.operation) != nullptr &&
           m_graph[view.results.front()].type.elements() >
               m_graph[view.inputs.front()].type.elements();
  }

  /// Whether an op can read a value that repeats elements. A concat could, but its readers would
  /// then have to copy all its other inputs too.
  bool can_read(const Op& reader, ValueId input) const {
    const ExecutionContext& source = m_graph[*m_graph[input].producer].context;
    const auto* view = operation_as<View>(reader.operation);
    const bool is_concat =
        view != nullptr && std::holds_alternative<ConcatAttributes>(view->attributes());
    return reader.operation && !is_concat && reader.context.chip == source.chip &&
           reader.context.stage == source.stage;
  }

  Graph& m_graph;
  std::set<ValueId> m_repeating;
  std::map<ValueId, ValueId> m_copies;
};

}  // namespace

Graph copy_expansions(Graph graph) {
  ExpansionCopier copier(graph);
  for (const OpId id : runnable_ops(graph)) {
    copier.visit(id);
  }
  for (Output& output : graph.outputs) {
    output.value = copier.written_out(output.value);
  }
  return graph;
}

}  // namespace tilesim::compiler
