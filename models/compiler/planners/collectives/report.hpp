#pragma once

#include "models/compiler/planners/collectives/plan.hpp"

namespace tilesim::compiler::collectives {

PlanFacts facts_of(const Plan& plan, const Table& table);
std::vector<std::string> notes_of(const Plan& plan);

}  // namespace tilesim::compiler::collectives
