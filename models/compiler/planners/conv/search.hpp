#pragma once

#include "models/compiler/planners/conv/cost.hpp"
#include "models/compiler/planners/dense/search.hpp"

namespace tilesim::conv {

struct Options {
  double memory_proportion = dense::Options{}.memory_proportion;
  Count rank = 0;
};

std::vector<WindowKernel> kernels_for(const Layer& layer, const TileParameters& tile);

/// Plans within the memory bound come first, by their cycles. The others follow, by their memory.
/// Throws an InputError if there are too few for the rank.
Choice choose(const Layer& layer, const Options& options, const Machine& machine, Count tiles);

}  // namespace tilesim::conv
