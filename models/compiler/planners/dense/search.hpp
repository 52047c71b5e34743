#pragma once

#include "models/compiler/planners/dense/cost.hpp"
#include "models/compiler/planners/estimate.hpp"

namespace tilesim::dense {

/// A product runs in no more rounds than this.
inline constexpr Count most_rounds = 64;

struct Options {
  double memory_proportion =
      usual_memory_proportion;  ///< Of a tile, for temporaries. 0 asks for the least.
  std::optional<std::array<Count, 3>> partition{};  ///< Pins the parallel splits of m, k and n.
  Count rank = 0;                                   ///< 0 is the best plan.
};

/// The kernels that a tile has for a product's types.
std::vector<ProductKernel> kernels_for(const Product& product, const TileParameters& tile);

/// The plan with the fewest cycles within the memory bound, and then the least memory. A bound that
/// no plan meets doubles until it is the whole tile, and then is dropped. Throws an InputError if
/// the options leave no plan.
Choice choose(const Product& product, const Options& options, const Machine& machine, Count tiles);

}  // namespace tilesim::dense
