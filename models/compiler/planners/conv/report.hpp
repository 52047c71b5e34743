#pragma once

#include "models/compiler/planners/conv/choice.hpp"
#include "models/compiler/planners/estimate.hpp"

namespace tilesim::compiler::conv {

PlanFacts facts_of(const Choice& choice, CostModel model);

}  // namespace tilesim::compiler::conv
