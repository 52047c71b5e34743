#pragma once

#include "models/compiler/planners/estimate.hpp"
#include "models/compiler/planners/sparse/layer.hpp"

namespace tilesim::compiler::sparse {

namespace phase {
inline constexpr const char* transpose = "transpose";
inline constexpr const char* exchange = "exchange";
inline constexpr const char* regroup = "regroup";
inline constexpr const char* move = "move";
inline constexpr const char* multiply = "multiply";
inline constexpr const char* propagation = "propagation";
inline constexpr const char* reduce = "reduce";
inline constexpr const char* cast = "cast";
}  // namespace phase

/// The estimated cost of one pass, by phase.
struct PassPrice {
  Cycles transpose{};
  Cycles exchange{};
  Cycles regroup{};
  Cycles move{};
  Cycles multiply{};
  Cycles reduce_exchange{};
  Cycles reduce{};
  Cycles cast{};
  Cycles control{};  ///< The tests that steer the propagation loops.
  Cycles propagation{};
  Bytes temp_bytes{};

  Cycles total() const {
    return transpose + exchange + regroup + move + multiply + reduce_exchange + reduce + cast +
           control + propagation;
  }
  Estimate estimate() const;
};

/// Prices a pass by PopLibs's formulas, quirks included. docs/sparse.md lists them.
PassPrice price_of(const Geometry& geometry, const BucketSizes& sizes, Pass pass,
                   const Machine& machine);

}  // namespace tilesim::compiler::sparse
