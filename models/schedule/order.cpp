#include "models/schedule/order.hpp"

#include <map>
#include <queue>

#include "models/graph/dependencies.hpp"

namespace tilesim {
namespace {

std::vector<Unit> units_of(const Graph& graph) {
  std::vector<Unit> units;
  std::map<std::string_view, std::size_t> unit_of_group;
  for (Count op = 0; op < std::ssize(graph.ops); ++op) {
    const std::string& group = graph.ops[op].group;
    const std::size_t unit =
        group.empty() ? units.size() : unit_of_group.try_emplace(group, units.size()).first->second;
    units.resize(std::max(units.size(), unit + 1));
    units[unit].push_back(id_at<OpId>(op));
  }
  return units;
}

}  // namespace

std::vector<Unit> order_ops(const Graph& graph) {
  const std::vector<Unit> units = units_of(graph);
  const Dependencies dependencies = dependencies_of(graph, units);
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  std::vector<std::size_t> awaited(units.size());
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    awaited[unit] = boost::in_degree(unit, dependencies);
    if (awaited[unit] == 0) {
      ready.push(unit);
    }
  }
  std::vector<Unit> order;
  while (!ready.empty()) {
    const std::size_t unit = ready.top();
    ready.pop();
    order.push_back(units[unit]);
    for (const auto next :
         boost::make_iterator_range(boost::adjacent_vertices(unit, dependencies))) {
      if (--awaited[next] == 0) {
        ready.push(next);
      }
    }
  }
  return order;
}

}  // namespace tilesim
