#pragma once

#include <array>

#include "models/compiler/planners/conv/choice.hpp"
#include "models/compiler/planners/corrected_prices.hpp"
#include "models/compiler/planners/estimate.hpp"

namespace tilesim::compiler::conv {

/// The number of channels that the gradient of a pool stores together: up to four vectors, as a
/// convolution leaves them.
Count pool_channel_block(const Layer& layer);

/// The estimate for the gradient of a pool. It prices the largest brick, away from the image's
/// edges.
class PoolGradientPrice {
 public:
  PoolGradientPrice(const Layer& layer, const Split& parts, const CorrectedPrices& prices);

  Cycles cycles() const { return fetching() + kernel(); }
  Bytes temp_bytes() const;
  Estimate estimate(const ExchangePrices& exchange) const;

 private:
  using Sides = std::array<Count, 2>;

  bool takes_max() const { return m_layer.function == kernels::WindowFunction::Max; }
  Count inputs() const { return takes_max() ? 2 : 1; }
  Count positions(Sides sides) const { return m_planes * sides[0] * sides[1]; }
  Bytes bytes(Count count) const { return bytes_of(m_layer.type, count * m_block); }

  Bytes fetched() const;
  Cycles exchanging() const;
  Cycles fetching() const;
  Cycles kernel() const;

  /// The worker cycles to find the windows' maxima.
  Count searching() const;
  /// The worker cycles to add up each pixel's gradients.
  Count summing() const;

  const Layer& m_layer;
  const CorrectedPrices& m_prices;
  Count m_block;
  Count m_planes;     ///< The brick's blocks of channels, times its samples.
  Sides m_pixels{};   ///< The brick's rows and columns.
  Sides m_windows{};  ///< The windows that touch the brick.
  Sides m_halo{};     ///< The pixels that those windows read.
};

}  // namespace tilesim::compiler::conv
