#pragma once

#include "models/compiler/planners/conv/choice.hpp"
#include "models/compiler/planners/dense/cost.hpp"

namespace tilesim::compiler::conv {

namespace phase {
using namespace dense::phase;
inline constexpr const char* halo = "halo";
inline constexpr const char* expand = "expand";
inline constexpr const char* pool = "pool";
}  // namespace phase

/// The estimated cycles and memory of one choice for a layer. The formulas, given in
/// docs/convolutions.md, price the tile with the most work.
class Price {
 public:
  Price(const Layer& layer, const Choice& choice, const dense::Prices& products);

  /// What choices are ranked by: the estimate, and what later ops pay for the result's layout.
  Cycles cycles() const { return m_halo + m_fetch + m_kernel + m_summing.total() + m_reading; }
  Bytes temp_bytes() const { return m_temp_bytes; }
  Estimate estimate() const;

 private:
  const Layer& m_layer;
  const ExchangePrices& m_exchange;
  Cycles m_halo;
  Cycles m_fetch;
  Cycles m_kernel;
  partial_sums::Price m_summing;
  Cycles m_reading;
  Bytes m_temp_bytes;
};

/// A dense product's cost model, for the terms that a convolution shares with it.
dense::Prices product_model(const Layer& layer, const Machine& machine,
                            CostModel model = CostModel::Vendor,
                            const dense::Surroundings& surroundings = {});

partial_sums::Plan summing_of(const Layer& layer, const Choice& choice);

}  // namespace tilesim::compiler::conv
