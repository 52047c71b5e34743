#include "models/compiler/schedule/order.hpp"

#include <map>
#include <set>
#include <utility>

#include "models/compiler/ir/dependencies.hpp"
#include "models/compiler/schedule/crossings.hpp"
#include "models/compiler/schedule/problem.hpp"

namespace tilesim::compiler {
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

schedule::Problem constraints_of(const Graph& graph, std::span<const Unit> units) {
  const Dependencies dependencies = dependencies_of(graph, units);
  schedule::Problem problem;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    const auto [first, last] = boost::adjacent_vertices(unit, dependencies);
    problem.successors.emplace_back(first, last);
  }
  return problem;
}

/// Makes the users of a view users of the values that own its memory. The last owner takes over the
/// set itself, so that a long chain of views copies nothing.
void pass_users_on(std::vector<std::set<Count>>& users, Count view,
                   std::span<const ValueId> owners) {
  if (owners.empty()) {
    return;
  }
  std::set<Count> passed = std::exchange(users[view], {});
  for (const ValueId owner : owners.first(owners.size() - 1)) {
    users[index(owner)].insert(passed.begin(), passed.end());
  }
  std::set<Count>& last = users[index(owners.back())];
  last.swap(passed);
  last.merge(passed);
}

/// Adds a span for the live range of each value that owns memory. It covers all the units that use
/// the value or a view of it.
void add_tensor_spans(schedule::Problem& problem, const Graph& graph, std::span<const Unit> units,
                      schedule::Order runnable) {
  std::vector<std::set<Count>> users(graph.values.size());
  std::vector<bool> kept(graph.values.size());
  for (const Output& output : graph.outputs) {
    kept[index(output.value)] = true;
  }
  // The walk goes backwards, so that all of a view's users are known before they pass to its
  // inputs.
  std::ranges::reverse(runnable);
  for (const Count unit : runnable) {
    for (const OpId id : units[unit]) {
      const Op& op = graph[id];
      for (const ValueId input : op.inputs) {
        users[index(input)].insert(unit);
      }
      for (std::size_t i = 0; i < op.results.size(); ++i) {
        const Count result = index(op.results[i]);
        const std::vector<ValueId> owners = op.aliased_inputs(i);
        users[result].insert(unit);
        pass_users_on(users, result, owners);
        for (const ValueId owner : owners) {
          kept[index(owner)] = kept[index(owner)] || kept[result];
        }
      }
    }
  }
  for (std::size_t i = 0; i < users.size(); ++i) {
    const Value& value = graph.values[i];
    if (!users[i].empty() && !value.is_lasting) {
      problem.spans.push_back({.weight = {.bytes = static_cast<double>(value.type.bytes().count())},
                               .nodes = {users[i].begin(), users[i].end()},
                               .from_start = !value.producer,
                               .to_end = kept[i]});
    }
  }
}

/// The cost of delaying an op by one position.
schedule::OrderCost urgency_of(const Op& op, Count level) {
  schedule::OrderCost urgency{.level = static_cast<double>(-level)};
  if (op.slice) {
    urgency.slice = -static_cast<double>(*op.slice + 1);
    urgency.slice_priority = static_cast<double>(op.priority);
  } else {
    urgency.priority = static_cast<double>(op.priority);
  }
  return urgency;
}

void add_preferences(schedule::Problem& problem, const Graph& graph, std::span<const Unit> units) {
  const std::vector<Count> unit_of = unit_of_each_op(graph, units);
  const std::vector<Count> rounds = crossing_rounds(graph);
  const Count round_count = rounds.empty() ? 0 : std::ranges::max(rounds) + 1;
  for (std::size_t i = 0; i < graph.ops.size(); ++i) {
    const Op& op = graph.ops[i];
    // A graph has phases or stages but not both, so they can be added. The exception is a training
    // step's update, whose phases all come in the last stage.
    const Count level = (op.context.execution_phase + op.context.stage) * round_count + rounds[i];
    if (const schedule::OrderCost urgency = urgency_of(op, level);
        urgency != schedule::OrderCost{}) {
      problem.spans.push_back({.weight = urgency, .nodes = {unit_of[i]}, .from_start = true});
    }
    if (op.tied_to) {
      problem.spans.push_back({{.tie = 1}, {unit_of[index(*op.tied_to)], unit_of[i]}});
    }
  }
}

std::vector<Unit> in_order(std::span<const Unit> units, const schedule::Order& order) {
  std::vector<Unit> ordered;
  ordered.reserve(order.size());
  for (const Count unit : order) {
    ordered.push_back(units[unit]);
  }
  return ordered;
}

}  // namespace

std::vector<Unit> runnable_order(const Graph& graph) {
  const std::vector<Unit> units = units_of(graph);
  return in_order(units, greedy_order(constraints_of(graph, units)));
}

std::vector<OpId> runnable_ops(const Graph& graph) {
  std::vector<OpId> ops;
  for (const Unit& unit : runnable_order(graph)) {
    ops.insert(ops.end(), unit.begin(), unit.end());
  }
  return ops;
}

std::vector<Unit> best_order(const Graph& graph) {
  const std::vector<Unit> units = units_of(graph);
  schedule::Problem problem = constraints_of(graph, units);
  add_tensor_spans(problem, graph, units, greedy_order(problem));
  add_preferences(problem, graph, units);
  return in_order(units, shifted(problem, greedy_order(problem)));
}

}  // namespace tilesim::compiler
