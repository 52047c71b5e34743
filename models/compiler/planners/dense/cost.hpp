#pragma once

#include "models/compiler/planners/dense/choice.hpp"
#include "models/compiler/planners/estimate.hpp"
#include "models/compiler/planners/exchange_price.hpp"

namespace tilesim::compiler::dense {

namespace phase {
inline constexpr const char* exchange = "exchange";
inline constexpr const char* multiply = "multiply";
inline constexpr const char* reduce = "reduce";
inline constexpr const char* cast = "cast";
inline constexpr const char* serial = "serial";
}  // namespace phase

/// The cost model with which the planner compares choices for a dense product. It uses PopLibs's
/// formulas, given in docs/products.md, which price the tile with the most work.
class Prices {
 public:
  Prices(const Product& product, const Machine& machine)
      : m_product(product), m_tile(machine.tile), m_exchange(machine) {}

  Cycles cycles(const Choice& choice) const;
  Bytes temp_bytes(const Choice& choice) const;
  /// A lower bound on `cycles` for any serial split, for pruning the search. It never rises as a
  /// parallel split grows.
  Cycles least_cycles(const Choice& choice) const;
  /// The same total as `cycles`, by phase.
  Estimate estimate(const Choice& choice) const;

  // Terms that the convolution planner also uses. They depend only on the product's types.
  struct Reduction {
    Count stages = 0;
    Cycles exchange;
    Cycles compute;
  };
  Cycles matrix_cycles(const kernels::ProductKernel& kernel, const Split& grains) const;
  Reduction reduction(Count depth, Count partials) const;
  Cycles casting(Count partials) const;
  const TilePrices& tile_prices() const { return m_tile; }
  const ExchangePrices& exchange_prices() const { return m_exchange; }

 private:
  /// The fullest tile's share of one round.
  struct Share {
    Split grains;
    Bytes streamed;
    Bytes held;
    Count partials = 0;
  };

  Share share_of(const Choice& choice) const;
  Count row_cycles(const kernels::ProductKernel& kernel) const;
  Cycles vector_cycles(const kernels::ProductKernel& kernel, const Share& share) const;
  Cycles multiply(const Choice& choice, const Share& share) const;
  Cycles exchange(const Choice& choice, const Share& share) const;
  Cycles cast(const Choice& choice, const Share& share) const;
  Cycles serial_copies(const Choice& choice, const Share& share) const;

  Product m_product;
  TilePrices m_tile;
  ExchangePrices m_exchange;
};

}  // namespace tilesim::compiler::dense
