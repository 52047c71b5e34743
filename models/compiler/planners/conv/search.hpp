#pragma once

#include "models/compiler/planners/conv/cost.hpp"
#include "models/compiler/planners/dense/search.hpp"

namespace tilesim::compiler::conv {

std::vector<kernels::WindowKernel> kernels_for(const Layer& layer, const TileParameters& tile);

/// The best `count` choices, or fewer. Those within the memory bound come first, sorted by cycles.
/// The others follow, sorted by memory.
std::vector<Choice> best_choices(const Layer& layer, double memory_proportion,
                                 const dense::Prices& products, const Machine& machine, Count tiles,
                                 Count count);

}  // namespace tilesim::compiler::conv
