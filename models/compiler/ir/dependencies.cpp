#include "models/compiler/ir/dependencies.hpp"

#include <boost/graph/strong_components.hpp>
#include <fmt/format.h>

namespace tilesim::compiler {
namespace {

[[noreturn]] void refuse_cycle(const Graph& graph, std::span<const OpId> ops) {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> names;
  bool grouped = false;
  for (const OpId op : ops) {
    names.push_back(fmt::format("'{}'", graph[op].full_name()));
    grouped = grouped || !graph[op].group.empty();
  }
  if (names.size() > most_named) {
    names.resize(most_named);
    names.emplace_back("...");
  }
  throw InputError(graph[ops.front()].origin,
                   fmt::format("the inputs of {} {} form a cycle", ops.size() > 1 ? "ops" : "op",
                               fmt::join(names, ", ")),
                   grouped ? "an op cannot need a result of its own group, so change the group"
                           : "change inputs, after or tied_to, so that no op waits for itself");
}

void check_for_cycles(const Graph& graph, std::span<const Unit> units,
                      const Dependencies& dependencies) {
  std::vector<std::size_t> component(units.size());
  boost::strong_components(dependencies, component.data());
  for (const auto edge : boost::make_iterator_range(boost::edges(dependencies))) {
    const std::size_t cyclic = component[boost::source(edge, dependencies)];
    if (cyclic != component[boost::target(edge, dependencies)]) {
      continue;
    }
    std::vector<OpId> ops;
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
      if (component[unit] == cyclic) {
        ops.insert(ops.end(), units[unit].begin(), units[unit].end());
      }
    }
    refuse_cycle(graph, ops);
  }
}

}  // namespace

Dependencies dependencies_of(const Graph& graph, std::span<const Unit> units) {
  const std::vector<Count> unit_of = unit_of_each_op(graph, units);
  Dependencies dependencies(units.size());
  for (std::size_t op = 0; op < graph.ops.size(); ++op) {
    for (const ValueId input : graph.ops[op].inputs) {
      if (const std::optional<OpId>& producer = graph[input].producer) {
        boost::add_edge(unit_of[index(*producer)], unit_of[op], dependencies);
      }
    }
    for (const OpId earlier : graph.ops[op].after) {
      boost::add_edge(unit_of[index(earlier)], unit_of[op], dependencies);
    }
  }
  check_for_cycles(graph, units, dependencies);
  return dependencies;
}

}  // namespace tilesim::compiler
