#pragma once

#include "models/compiler/planners/conv/cost.hpp"
#include "models/compiler/planners/dense/search.hpp"

namespace tilesim::compiler::conv {

struct Options {
  double memory_proportion = dense::Options{}.memory_proportion;
  Count rank = 0;
};

std::vector<kernels::WindowKernel> kernels_for(const Layer& layer, const TileParameters& tile);

/// Up to `count` plans. Those within the memory bound come first, by their cycles, and the others
/// follow, by their memory.
std::vector<Choice> best_choices(const Layer& layer, const Options& options,
                                 const dense::Prices& products, const Machine& machine, Count tiles,
                                 Count count);

/// The one of those that has the options' rank. Throws an InputError if there are too few.
Choice choose(const Layer& layer, const Options& options, const Machine& machine, Count tiles);

}  // namespace tilesim::compiler::conv
