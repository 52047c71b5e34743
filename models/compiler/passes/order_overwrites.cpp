#include <map>
#include <ranges>

#include "models/compiler/passes/passes.hpp"
#include "models/compiler/schedule/order.hpp"
#include "models/compiler/schedule/topological_order.hpp"

namespace tilesim::compiler {

namespace {

using OpLists = std::vector<std::vector<OpId>>;

/// An op that reads some state, and the op that computes that state's new value.
struct ReaderAndWriter {
  OpId reader;
  OpId writer;
};

/// Pairs each op that computes new state from the old with the other readers of the old state.
std::vector<ReaderAndWriter> other_readers_of_state(const Graph& graph, const OpLists& readers) {
  std::vector<ReaderAndWriter> pairs;
  for (const OpId update : graph.op_ids()) {
    if (graph[update].category != OpCategory::Update) {
      continue;
    }
    const ValueId state = graph[update].inputs.front();
    const std::optional<OpId> writer = graph[graph[update].inputs.back()].producer;
    if (!writer || std::ranges::count(graph[*writer].inputs, state) == 0) {
      continue;
    }
    for (const ValueId value : graph.with_views(state, readers)) {
      for (const OpId reader : readers[index(value)]) {
        const bool is_other = reader != *writer && reader != update;
        if (is_other && graph[reader].context == graph[*writer].context) {
          pairs.push_back({reader, *writer});
        }
      }
    }
  }
  return pairs;
}

/// For each op, whether it is in a group or a slice, or an op that must wait for it is.
std::vector<bool> leads_to_group_or_slice(const Graph& graph, std::span<const OpId> order) {
  std::vector<bool> leads(graph.ops.size());
  for (const OpId id : std::views::reverse(order)) {
    const Op& op = graph[id];
    if (leads[index(id)] || !op.group.empty() || op.slice) {
      leads[index(id)] = true;
      for (const OpId earlier : graph.awaited_by(op)) {
        leads[index(earlier)] = true;
      }
    }
  }
  return leads;
}

schedule::TopologicalOrder topological_order_of(const Graph& graph, std::span<const OpId> order) {
  std::vector<std::vector<Count>> successors(graph.ops.size());
  std::vector<Count> nodes;
  for (const OpId id : order) {
    nodes.push_back(index(id));
    for (const OpId earlier : graph.awaited_by(graph[id])) {
      successors[index(earlier)].push_back(index(id));
    }
  }
  return {std::move(successors), std::move(nodes)};
}

/// Orders the other readers of some state before the op that computes its new value, unless they
/// must follow it. That op can work in place only if it reads the state last.
void put_readers_first(Graph& graph, const OpLists& readers) {
  const std::vector<ReaderAndWriter> pairs = other_readers_of_state(graph, readers);
  if (pairs.empty()) {
    return;
  }
  const std::vector<OpId> runnable = runnable_ops(graph);
  // Groups and slices are ordered by other rules, which a new dependency could contradict.
  const std::vector<bool> is_left_alone = leads_to_group_or_slice(graph, runnable);
  schedule::TopologicalOrder order = topological_order_of(graph, runnable);
  for (const auto& [reader, writer] : pairs) {
    if (!is_left_alone[index(writer)] && order.try_add_edge(index(reader), index(writer))) {
      graph[writer].after.push_back(reader);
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
  put_readers_first(graph, readers);
  return graph;
}

}  // namespace tilesim::compiler
