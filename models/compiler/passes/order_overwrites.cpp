#include <map>
#include <set>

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

std::set<OpId> with_all_successors(OpId first, const OpLists& successors) {
  std::set<OpId> found{first};
  for (std::vector pending{first}; !pending.empty();) {
    const OpId op = pending.back();
    pending.pop_back();
    std::ranges::copy_if(successors[index(op)], std::back_inserter(pending),
                         [&](OpId next) { return found.insert(next).second; });
  }
  return found;
}

/// Orders the other readers of some state before the op that computes its new value, where nothing
/// else orders them. That op can work in place only if it reads the state last.
void put_readers_first(Graph& graph, const Op& update, const OpLists& readers,
                       OpLists& successors) {
  const std::optional<OpId> writer = graph[update.inputs.back()].producer;
  if (!writer || std::ranges::count(graph[*writer].inputs, update.inputs.front()) == 0) {
    return;
  }
  const auto is_ordered_otherwise = [&](OpId id) {
    return !graph[id].group.empty() || graph[id].slice;
  };
  const std::set<OpId> later = with_all_successors(*writer, successors);
  if (std::ranges::any_of(later, is_ordered_otherwise)) {
    return;
  }
  for (const ValueId value : graph.with_views(update.inputs.front(), readers)) {
    for (const OpId reader : readers[index(value)]) {
      if (!later.contains(reader) && graph[reader].context == graph[*writer].context) {
        graph[*writer].after.push_back(reader);
        successors[index(reader)].push_back(*writer);
      }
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
  for (const Op& op : graph.ops) {
    if (op.category == OpCategory::Update) {
      put_readers_first(graph, op, readers, successors);
    }
  }
  return graph;
}

}  // namespace tilesim::compiler
