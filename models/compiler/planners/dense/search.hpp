#pragma once

#include "models/compiler/planners/dense/cost.hpp"
#include "models/compiler/planners/estimate.hpp"

namespace tilesim::compiler::dense {

/// The most rounds in which a product runs.
inline constexpr Count most_rounds = 64;

using Options = SearchOptions;

/// The kernels that a tile has for a product's types.
std::vector<kernels::ProductKernel> kernels_for(const Product& product, const TileParameters& tile);

/// Up to `count` plans within the memory bound, by fewest cycles and then least memory. A bound
/// that no plan meets doubles until it is the whole tile, and then is dropped. Throws an InputError
/// if the options leave no plan.
std::vector<Choice> best_choices(const Prices& prices, const Options& options,
                                 const Machine& machine, Count tiles, Count count);

}  // namespace tilesim::compiler::dense
