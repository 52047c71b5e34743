#include <map>
#include <utility>

#include "models/compiler/passes/passes.hpp"

namespace tilesim::compiler {
namespace {

/// The parts of one turn of the step loop, in the order in which they run.
enum class TurnPart : std::uint8_t {
  Stores,
  Loads,
  Work,
  Update,
  EarlyOutputs,
  Hops,
  Inputs,
  Outputs
};

/// Whether a value is carried between turns, or is a view of such a value.
bool lies_in_carried(const Graph& graph, ValueId value) {
  std::vector<ValueId> open{value};
  std::vector<bool> seen(graph.values.size());
  while (!open.empty()) {
    const Value& next = graph[open.back()];
    const bool is_new = !seen[index(open.back())];
    seen[index(open.back())] = true;
    open.pop_back();
    if (next.is_carried) {
      return true;
    }
    if (is_new && next.producer && graph[*next.producer].is_view) {
      std::ranges::copy(graph[*next.producer].inputs, std::back_inserter(open));
    }
  }
  return false;
}

TurnPart turn_part_of(const Graph& graph, const Op& op,
                      const std::vector<std::vector<OpId>>& readers) {
  const auto writes_carried = [&](const Op& writer) {
    return !writer.results.empty() && graph[writer.results.front()].is_carried;
  };
  if (op.context.role == OpRole::Update) {
    return TurnPart::Update;
  }
  const TaskKind kind = kind_of(graph, op);
  if (kind == TaskKind::HostStore && graph[op.inputs.front()].is_carried &&
      graph[op.inputs.front()].place.tiles == TileGroup::Io) {
    return TurnPart::Stores;
  }
  if (kind == TaskKind::HostLoad) {
    const auto feeds_next_turn = [&](OpId reader) {
      return kind_of(graph, graph[reader]) == TaskKind::ToCompute && writes_carried(graph[reader]);
    };
    return std::ranges::any_of(readers[index(op.results.front())], feeds_next_turn)
               ? TurnPart::Loads
               : TurnPart::Work;
  }
  if (!writes_carried(op)) {
    return TurnPart::Work;
  }
  if (kind == TaskKind::ToIo) {
    return lies_in_carried(graph, op.inputs.front()) ? TurnPart::EarlyOutputs : TurnPart::Outputs;
  }
  return kind == TaskKind::ToCompute ? TurnPart::Inputs : TurnPart::Hops;
}

}  // namespace

Ordered order_carried_values(Ordered ordered) {
  const Graph& graph = ordered.graph;
  const std::vector<std::vector<OpId>> readers = graph.readers();
  std::map<TurnPart, std::vector<Unit>> parts;
  Unit hops;
  for (Unit& unit : std::exchange(ordered.order, {})) {
    const TurnPart part = turn_part_of(graph, graph[unit.front()], readers);
    if (part == TurnPart::Hops) {
      hops.push_back(unit.front());
    } else {
      parts[part].push_back(std::move(unit));
    }
  }
  // The copies between stages cross the links as one unit. The last stage's come first, to free
  // their buffers.
  std::ranges::stable_sort(hops, std::greater{}, [&](OpId id) { return graph[id].lag; });
  if (!hops.empty()) {
    parts[TurnPart::Hops] = {hops};
  }
  for (auto& [part, units] : parts) {
    std::ranges::move(units, std::back_inserter(ordered.order));
  }
  return ordered;
}

}  // namespace tilesim::compiler
