#include "models/compiler/schedule/crossings.hpp"

#include <ranges>
#include <set>

#include "models/compiler/schedule/order.hpp"

namespace tilesim::compiler {
namespace {

bool crosses_chips(const Graph& graph, const Op& op) {
  return kind_of(graph, op) == TaskKind::ChipCopy;
}

template <class Visit>
void for_each_producer(const Graph& graph, OpId id, const Visit& visit) {
  for (const ValueId input : graph[id].inputs) {
    if (const std::optional<OpId> producer = graph[input].producer) {
      visit(*producer);
    }
  }
}

/// For each op, the most copies between chips on any path that ends with it.
std::vector<Count> crossing_depths(const Graph& graph, std::span<const OpId> order) {
  std::vector<Count> depths(graph.ops.size());
  for (const OpId id : order) {
    Count depth = 0;
    for_each_producer(graph, id,
                      [&](OpId producer) { depth = std::max(depth, depths[index(producer)]); });
    depths[index(id)] = depth + (crosses_chips(graph, graph[id]) ? 1 : 0);
  }
  return depths;
}

/// For each op, whether a copy of the next depth waits for it.
std::vector<bool> ops_feeding_next_copy(const Graph& graph, std::span<const OpId> order,
                                        std::span<const Count> depths) {
  std::vector<bool> feeds(graph.ops.size());
  for (const OpId id : std::views::reverse(order)) {
    const bool is_copy = crosses_chips(graph, graph[id]);
    for_each_producer(graph, id, [&](OpId producer) {
      if (is_copy || (feeds[index(id)] && depths[index(producer)] == depths[index(id)])) {
        feeds[index(producer)] = true;
      }
    });
  }
  return feeds;
}

}  // namespace

std::vector<Count> crossing_rounds(const Graph& graph) {
  const auto is_copy = [&](const Op& op) { return crosses_chips(graph, op); };
  const auto has_own_order = [](const Op& op) { return op.slice || op.context.stage > 0; };
  std::vector<Count> rounds(graph.ops.size());
  if (std::ranges::none_of(graph.ops, is_copy) || std::ranges::any_of(graph.ops, has_own_order)) {
    return rounds;
  }
  const std::vector<OpId> order = runnable_ops(graph);
  const std::vector<Count> depths = crossing_depths(graph, order);
  const std::vector<bool> is_urgent = ops_feeding_next_copy(graph, order, depths);

  std::set<std::pair<Count, Count>> senders;  // Pairs of a chip and a depth at which it sends.
  for (std::size_t op = 0; op < graph.ops.size(); ++op) {
    if (is_copy(graph.ops[op])) {
      senders.emplace(graph.ops[op].context.chip, depths[op] - 1);
    }
  }
  for (std::size_t op = 0; op < graph.ops.size(); ++op) {
    const Count depth = depths[op];
    const bool can_wait = !is_urgent[op] && senders.contains({graph.ops[op].context.chip, depth});
    rounds[op] = is_copy(graph.ops[op]) ? 2 * depth - 1 : 2 * (depth + (can_wait ? 1 : 0));
  }
  return rounds;
}

}  // namespace tilesim::compiler
