#include "models/compiler/planners/collectives/report.hpp"

namespace tilesim::compiler::collectives {
namespace {

/// Such as "ring_pair", or "ring_pair+meet_in_middle" if the phases differ.
std::string methods_of(const Plan& plan) {
  std::vector<std::string_view> names;
  for (const Phase& phase : plan.phases) {
    const std::string_view name = collective_method_names.at(index(phase.method));
    if (std::ranges::count(names, name) == 0) {
      names.push_back(name);
    }
  }
  return names.empty() ? "local" : fmt::format("{}", fmt::join(names, "+"));
}

}  // namespace

PlanFacts facts_of(const Plan& plan, const Table& table) {
  const auto outer = std::ranges::find(plan.phases, true, &Phase::crosses_domains);
  PlanFacts facts{{"method", methods_of(plan)},
                  {"rounds", plan.rounds()},
                  {"shard_elements", table.columns({0, table.tiles.size})},
                  {"tiles", table.tiles.size}};
  if (outer != plan.phases.end()) {
    facts.emplace_back("domain_groups", outer->group.size);
  }
  if (plan.tables.size() > 1) {
    facts.emplace_back("merged", std::ssize(plan.tables));
  }
  return facts;
}

std::vector<std::string> notes_of(const Plan& plan) {
  if (plan.collective.is_local && plan.collective.group.size > 1) {
    return {"its input is equal on all replicas, so nothing crosses a link"};
  }
  const auto is_pair = [](const Phase& phase) {
    return phase.method == CollectiveMethod::RingPair;
  };
  if (std::ranges::any_of(plan.phases, is_pair) && plan.tables.front().tiles.size == 1) {
    return {"its shard lies on one tile, so it cannot be halved and goes one way round the ring"};
  }
  return {};
}

}  // namespace tilesim::compiler::collectives
