#include <map>
#include <set>

#include <fmt/core.h>

#include "models/compiler/passes/auxiliary_ops.hpp"
#include "models/compiler/passes/passes.hpp"

namespace tilesim::compiler {
namespace {

ExecutionContext context_of(const Graph& graph, ValueId value) {
  return graph[value].producer ? graph[*graph[value].producer].context : ExecutionContext{};
}

/// Adds a copy or an update that is named after its first input. Returns its result.
ValueId add_state_move(Graph& graph, OpCategory category, std::vector<ValueId> inputs,
                       const ExecutionContext& context, const Origin& origin) {
  const std::string& name = graph[inputs.front()].name;
  Op op{name, name, origin};
  op.context = context;
  op.signature = fmt::format("update {} {}", index(category), index(inputs.front()));
  return add_move(graph, std::move(op), category, std::move(inputs));
}

/// Copies each output or new state that is a view of some state, before that state changes. So all
/// the updates of a step act as if at once, even those that swap two tensors.
void copy_views_of_state(Graph& graph) {
  const std::vector<std::vector<OpId>> readers = graph.readers();
  std::set<ValueId> in_state;
  for (const Output& output : graph.outputs) {
    if (output.state) {
      const std::vector<ValueId> values = graph.with_views(*output.state, readers);
      in_state.insert(values.begin(), values.end());
    }
  }
  for (Output& output : graph.outputs) {
    if (in_state.contains(output.value)) {
      output.value = add_state_move(graph, OpCategory::Copy, {output.value},
                                    context_of(graph, output.value), output.origin);
    }
  }
}

/// For each chip that has a copy of some state, the context in which that is updated. It is never
/// earlier than the last read.
std::map<Count, ExecutionContext> update_contexts(const Graph& graph, const Output& update,
                                                  const std::vector<std::vector<OpId>>& readers) {
  const ExecutionContext source = context_of(graph, update.value);
  Count last_phase = source.execution_phase;
  std::optional<Count> stage;
  if (graph[update.value].producer) {
    stage = source.stage;
  }
  for (const ValueId value : graph.with_views(*update.state, readers)) {
    for (const OpId id : readers[index(value)]) {
      const Op& reader = graph[id];
      last_phase = std::max(last_phase, reader.context.execution_phase);
      if (reader.context.stage != stage.value_or(reader.context.stage)) {
        throw InputError(
            update.origin,
            fmt::format("'{}' is read by '{}' in stage {}, and also used in stage {}, which works "
                        "on another step",
                        graph[*update.state].name, reader.name, reader.context.stage, *stage),
            "read and update it in one stage");
      }
      stage = reader.context.stage;
    }
  }
  std::map<Count, ExecutionContext> contexts;
  for (const OpId reader : readers[index(*update.state)]) {
    const Count chip = graph[reader].context.chip;
    contexts[chip] = {chip, last_phase, *stage};
  }
  if (contexts.empty()) {
    contexts[source.chip] = source;
  }
  return contexts;
}

}  // namespace

Graph add_updates(Graph graph) {
  copy_views_of_state(graph);
  const std::vector<std::vector<OpId>> readers = graph.readers();
  for (Output& output : graph.outputs) {
    if (!output.state) {
      continue;
    }
    const std::vector<ValueId> inputs{*output.state, output.value};
    const std::map<Count, ExecutionContext> contexts = update_contexts(graph, output, readers);
    if (output.location == Location::Remote) {
      continue;  // The store to remote memory is the update.
    }
    for (const auto& [chip, context] : contexts) {
      output.value = add_state_move(graph, OpCategory::Update, inputs, context, output.origin);
    }
  }
  return graph;
}

}  // namespace tilesim::compiler
