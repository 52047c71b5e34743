#pragma once

#include "models/compiler/ops/sparse_pattern.hpp"
#include "models/compiler/planners/sparse/search.hpp"

namespace tilesim::compiler::sparse {

/// The corrected formulas of docs/cost_models.md, which know how many entries and rows the pattern
/// has in each cell. The pattern and the machine must outlive the result.
PassPricer corrected_pricer(const Pattern& pattern, const Machine& machine);

}  // namespace tilesim::compiler::sparse
