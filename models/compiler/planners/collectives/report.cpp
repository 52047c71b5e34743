#include "models/compiler/planners/collectives/report.hpp"

namespace tilesim::compiler::collectives {

PlanFacts facts_of(const Plan& plan) {
  const Count halves = plan.request.reduces() && plan.request.gathers() ? 2 : 1;
  return {{"rounds", halves * plan.rounds()},
          {"shard_elements", element_count(plan.shard->shape)},
          {"tiles", plan.tiles.size}};
}

std::vector<std::string> notes_of(const Plan& plan) {
  if (plan.request.is_local && plan.request.replicas > 1) {
    return {"its input is equal on all replicas, so nothing crosses a link"};
  }
  return {};
}

}  // namespace tilesim::compiler::collectives
