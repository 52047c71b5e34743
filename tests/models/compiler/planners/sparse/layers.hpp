#pragma once

#include "models/compiler/planners/sparse/search.hpp"
#include "tests/support/testing.hpp"

// The numbered cases in this folder are worked examples of PopLibs's behaviour.
namespace tilesim::compiler::sparse {

inline constexpr Passes every_pass{{true, true, true}};

/// Half data in single elements, forward only.
inline constexpr Layer base_layer{{256, 256, 16}, 0.125};

inline Choice choose(const Layer& layer, const Options& options, const Machine& machine) {
  return choose(layer, options, machine, vendor_pricer(machine));
}

inline Layer sized(Xyz size) {
  return {size, base_layer.density};
}

inline Geometry geometry_of(const Layer& layer, Xyz partition) {
  return {layer, {partition}, 6};
}

}  // namespace tilesim::compiler::sparse
