#pragma once

#include <functional>

#include "models/compiler/planners/estimate.hpp"
#include "models/compiler/planners/sparse/cost.hpp"

namespace tilesim::compiler::sparse {

/// The total cycles of some passes, and the largest of their temporary bytes.
using Price = std::pair<Cycles, Bytes>;
using PassPricer = std::function<PassPrice(const Geometry&, Pass)>;
Price price_of(const Geometry& geometry, const Passes& passes, const PassPricer& pricer);

/// Prices by PopLibs's cost model.
PassPricer vendor_pricer(const Machine& machine);
Price price_of(const Geometry& geometry, const Passes& passes, const Machine& machine);

/// The bounds on temporary bytes, in the order in which they are tried. Each is twice the last,
/// while below twice the tile's memory, and the final one is unlimited.
std::vector<Bytes> memory_bounds(double proportion, Bytes memory);

/// The batch is only ever split evenly, so a prime number of grains may leave no plan that fits a
/// tile. This pads the batch by up to an eighth, if that gives a plan that fits.
Layer padded_to_fit(const Layer& layer, const Options& options, const Machine& machine);

/// The cheapest plan within the first memory bound that any plan meets. Throws an InputError if the
/// options, the groups or the 16-bit offsets leave no plan.
Choice choose(const Layer& layer, const Options& options, const Machine& machine,
              const PassPricer& pricer);

}  // namespace tilesim::compiler::sparse
