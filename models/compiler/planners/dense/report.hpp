#pragma once

#include "models/compiler/planners/dense/choice.hpp"
#include "models/compiler/planners/estimate.hpp"

namespace tilesim::compiler::dense {

PlanFacts facts_of(const Product& product, const Choice& choice, CostModel model);

/// A note if the kernels run in a wider type than `given`, the type of the operands.
std::vector<std::string> notes_of(const Product& product, ElementType given);

}  // namespace tilesim::compiler::dense
