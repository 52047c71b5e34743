#include "models/compiler/planners/reduction/report.hpp"

#include <fmt/core.h>

namespace tilesim::compiler::reduction {

PlanFacts facts_of(const Contract& contract, const Outcome& outcome) {
  return {{"rows", contract.rows()},
          {"columns", contract.columns()},
          {"partials", std::string(name_of(contract.in_vertex_type()))},
          {"stages", outcome.stages},
          {"merged_group", outcome.group},
          {"worker_quota", outcome.quota}};
}

PlanFacts shared_facts_of(const Plan& plan, CostModel model) {
  std::array<Count, kernels::specialisation_names.size()> counts{};
  for (const Round& round : plan.rounds) {
    for (const Task& task : round.tasks) {
      if (const auto* vertex = std::get_if<kernels::ReductionTask>(&task.vertex)) {
        ++counts.at(index(vertex->kind));
      }
    }
  }
  PlanFacts facts;
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    facts.emplace_back(fmt::format("vertices.{}", kernels::specialisation_names.at(kind)),
                       counts.at(kind));
  }
  facts.emplace_back("cost_model", std::string(name_of(model)));
  return facts;
}

}  // namespace tilesim::compiler::reduction
