#include "models/compiler/schedule/crossings.hpp"

#include <ranges>
#include <set>

#include "models/compiler/schedule/order.hpp"

namespace tilesim::compiler {

std::vector<Count> crossing_rounds(const Graph& graph) {
  const auto crosses = [&](const Op& op) { return kind_of(graph, op) == TaskKind::ChipCopy; };
  const auto has_own_order = [](const Op& op) { return op.slice || op.context.stage > 0; };
  std::vector<Count> depths(graph.ops.size());
  if (std::ranges::none_of(graph.ops, crosses) || std::ranges::any_of(graph.ops, has_own_order)) {
    return depths;
  }
  const std::vector<OpId> order = runnable_ops(graph);
  const auto for_each_producer = [&](OpId id, const auto& visit) {
    for (const ValueId input : graph[id].inputs) {
      if (graph[input].producer) {
        visit(index(*graph[input].producer));
      }
    }
  };
  std::set<std::pair<Count, Count>> senders;  // Pairs of a chip and a depth at which it sends.
  for (const OpId id : order) {
    Count& depth = depths[index(id)];
    for_each_producer(id, [&](Count producer) { depth = std::max(depth, depths[producer]); });
    if (crosses(graph[id])) {
      senders.emplace(graph[id].context.chip, depth++);
    }
  }
  std::vector<Count> rounds(graph.ops.size());
  std::vector<bool> feeds_next_round(graph.ops.size());
  for (const OpId id : std::views::reverse(order)) {
    const Count depth = depths[index(id)];
    const bool is_copy = crosses(graph[id]);
    const bool is_urgent = feeds_next_round[index(id)];
    for_each_producer(id, [&](Count producer) {
      if (is_copy || (is_urgent && depths[producer] == depth)) {
        feeds_next_round[producer] = true;
      }
    });
    const bool can_wait = !is_urgent && senders.contains({graph[id].context.chip, depth});
    rounds[index(id)] = is_copy ? 2 * depth - 1 : 2 * (depth + (can_wait ? 1 : 0));
  }
  return rounds;
}

}  // namespace tilesim::compiler
