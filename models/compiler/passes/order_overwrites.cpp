#include <map>

#include "models/compiler/passes/passes.hpp"

namespace tilesim::compiler {

namespace {

using OpLists = std::vector<std::vector<OpId>>;

/// For each op, the ops that must wait for it.
OpLists successors_of(const Graph& graph, const OpLists& readers) {
  OpLists successors(graph.ops.size());
  for (const OpId id : graph.op_ids()) {
    for (const ValueId result : graph[id].results) {
      std::ranges::copy(readers[index(result)], std::back_inserter(successors[index(id)]));
    }
    for (const OpId earlier : graph[id].after) {
      successors[index(earlier)].push_back(id);
    }
  }
  return successors;
}

/// For each op, whether it is `first` or must wait for it. Empty if a group or a slice is among
/// those, since they are ordered by other rules.
std::optional<std::vector<bool>> plain_ops_from(const Graph& graph, OpId first,
                                                const OpLists& successors) {
  std::vector<bool> is_found(graph.ops.size());
  is_found[index(first)] = true;
  for (std::vector pending{first}; !pending.empty();) {
    const OpId op = pending.back();
    pending.pop_back();
    if (!graph[op].group.empty() || graph[op].slice) {
      return std::nullopt;
    }
    for (const OpId next : successors[index(op)]) {
      if (!is_found[index(next)]) {
        is_found[index(next)] = true;
        pending.push_back(next);
      }
    }
  }
  return is_found;
}

/// Orders the other readers of some state before the op that computes its new value, where nothing
/// else orders them. That op can work in place only if it reads the state last.
void put_readers_first(Graph& graph, OpId update_id, const OpLists& readers, OpLists& successors) {
  const Op& update = graph[update_id];
  const std::optional<OpId> writer = graph[update.inputs.back()].producer;
  if (!writer || std::ranges::count(graph[*writer].inputs, update.inputs.front()) == 0) {
    return;
  }
  std::vector<OpId> others;
  for (const ValueId value : graph.with_views(update.inputs.front(), readers)) {
    std::ranges::copy_if(readers[index(value)], std::back_inserter(others), [&](OpId reader) {
      return reader != *writer && reader != update_id &&
             graph[reader].context == graph[*writer].context;
    });
  }
  const std::optional<std::vector<bool>> is_later =
      others.empty() ? std::nullopt : plain_ops_from(graph, *writer, successors);
  if (!is_later) {
    return;
  }
  for (const OpId reader : others) {
    if (!(*is_later)[index(reader)]) {
      graph[*writer].after.push_back(reader);
      successors[index(reader)].push_back(*writer);
    }
  }
}

/// Orders each store of new state to remote memory after the loads of the old state.
void put_loads_before_stores(Graph& graph) {
  std::multimap<Count, OpId> loads;
  for (const OpId id : graph.op_ids()) {
    if (kind_of(graph, graph[id]) == TaskKind::RemoteLoad) {
      loads.emplace(graph[id].transfers[0].portion.tensor, id);
    }
  }
  for (Op& op : graph.ops) {
    if (kind_of(graph, op) != TaskKind::RemoteStore || !op.transfers[0].state) {
      continue;
    }
    for (auto [load, end] = loads.equal_range(*op.transfers[0].state); load != end; ++load) {
      if (intersects(graph[load->second].transfers[0].portion.box, op.transfers[0].portion.box)) {
        op.after.push_back(load->second);
      }
    }
  }
}

}  // namespace

Graph order_overwrites(Graph graph) {
  put_loads_before_stores(graph);
  const OpLists readers = graph.readers();
  for (const OpId writer : graph.op_ids()) {
    for (const ValueId target : graph[writer].modified_inputs()) {
      for (const ValueId value : graph.with_views(target, readers)) {
        std::ranges::remove_copy(readers[index(value)], std::back_inserter(graph[writer].after),
                                 writer);
      }
    }
  }
  OpLists successors = successors_of(graph, readers);
  for (const OpId id : graph.op_ids()) {
    if (graph[id].category == OpCategory::Update) {
      put_readers_first(graph, id, readers, successors);
    }
  }
  return graph;
}

}  // namespace tilesim::compiler
