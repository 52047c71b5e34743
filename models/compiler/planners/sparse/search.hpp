#pragma once

#include <functional>

#include "models/compiler/planners/estimate.hpp"
#include "models/compiler/planners/sparse/cost.hpp"

namespace tilesim::sparse {

/// The cycles of some passes together, and the most temporary bytes of any.
using Price = std::pair<Cycles, Bytes>;
using PassPricer = std::function<PassPrice(const Geometry&, Pass)>;
Price price_of(const Geometry& geometry, const Passes& passes, const PassPricer& pricer);

/// The vendor's.
PassPricer vendor_pricer(const Machine& machine);
Price price_of(const Geometry& geometry, const Passes& passes, const Machine& machine);

/// The bound on temporary bytes doubles while it is below twice the tile, and then is dropped.
std::vector<Bytes> memory_bounds(double proportion, Bytes memory);

/// The batch is split only evenly, so a prime number of grains may leave no plan that a tile can
/// hold. This pads it, by an eighth at most, if that gives one.
Layer padded_to_fit(const Layer& layer, const Options& options, const Machine& machine);

/// The plan of least price within the first bound that any plan meets. Throws an InputError if the
/// options or the 16-bit offsets leave no plan.
Choice choose(const Layer& layer, const Options& options, const Machine& machine,
              const PassPricer& pricer);

}  // namespace tilesim::sparse
