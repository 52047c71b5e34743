#pragma once

#include "models/compiler/planners/conv/cost.hpp"
#include "models/compiler/planners/dense/search.hpp"

namespace tilesim::compiler::conv {

std::vector<kernels::WindowKernel> kernels_for(const Layer& layer, const TileParameters& tile);

/// Up to `count` plans. Those within the memory bound come first, by their cycles, and the others
/// follow, by their memory.
std::vector<Choice> best_choices(const Layer& layer, double memory_proportion,
                                 const dense::Prices& products, const Machine& machine, Count tiles,
                                 Count count);

}  // namespace tilesim::compiler::conv
