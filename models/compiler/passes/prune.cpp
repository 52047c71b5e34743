#include <map>

#include "models/compiler/passes/passes.hpp"

namespace tilesim::compiler {

Graph prune(Graph graph) {
  std::multimap<std::string_view, OpId> parts;
  std::vector<OpId> needed;
  for (const OpId id : graph.op_ids()) {
    if (graph[id].listed) {
      parts.emplace(graph[id].name, id);
    }
    if (graph[id].has_side_effect()) {
      needed.push_back(id);
    }
  }
  const auto need_value = [&](ValueId value) {
    if (graph[value].producer) {
      needed.push_back(*graph[value].producer);
    }
  };
  std::ranges::for_each(graph.outputs, need_value, &Output::value);

  std::vector<bool> is_live(graph.ops.size());
  while (!needed.empty()) {
    const OpId id = needed.back();
    needed.pop_back();
    if (is_live[index(id)]) {
      continue;
    }
    is_live[index(id)] = true;
    std::ranges::for_each(graph[id].inputs, need_value);
    while (const auto part = parts.extract(graph[id].name)) {
      needed.push_back(part.mapped());
    }
  }
  std::vector<OpId> live = graph.op_ids();
  std::erase_if(live, [&](OpId id) { return !is_live[index(id)]; });
  return with_only(std::move(graph), live);
}

}  // namespace tilesim::compiler
