#pragma once

#include "models/compiler/planners/conv/choice.hpp"
#include "models/compiler/planners/conv/expansion.hpp"
#include "models/compiler/planners/conv/image_copy.hpp"
#include "models/compiler/planners/dense/cost.hpp"

namespace tilesim::compiler::conv {

namespace phase {
using namespace dense::phase;
inline constexpr const char* halo = "halo";
inline constexpr const char* expand = "expand";
inline constexpr const char* spread = "spread";
inline constexpr const char* pool = "pool";
}  // namespace phase

/// The estimated cycles and memory of one choice for a layer. The formulas, given in
/// docs/convolutions.md, price the tile with the most work.
class Price {
 public:
  /// `tiles` is the number of tiles that the op may use.
  Price(const Layer& layer, const Choice& choice, const dense::Prices& products, Count tiles);

  /// The cycles by which choices are ranked: the estimate, plus what later ops pay for the result's
  /// layout.
  Cycles cycles() const;
  /// Like `cycles`, but as if no tap fell on a pad. It is quicker to compute.
  Cycles cycles_without_pads() const;
  /// A lower bound on `cycles_without_pads`, which is quicker still.
  Cycles least_cycles() const;
  Bytes temp_bytes() const;
  Bytes widened_weights() const { return m_products.widened_weights(1, weights_slice()); }
  Estimate estimate() const;

 private:
  /// The part of its slice of the image that a tile holds before the slice is gathered.
  Bytes own_image() const { return Bytes(m_image.count() / m_choice.parts.outputs); }
  dense::Prices::Gathering image_slice() const;
  dense::Prices::Gathering weights_slice() const;
  bool keeps_rows_whole() const;
  bool is_sent_straight() const;
  ExpandedShare expanded_share(std::size_t axis) const;
  CopyPrice image_copy() const;
  CopyPrice general_image_copy() const;
  CopyPrice halos_of_stored_image() const;
  Cycles casts() const { return m_products.casting(image_slice(), weights_slice()); }
  Cycles fetch() const;
  Cycles kernel() const;
  Cycles kernel_without_pads() const;
  Cycles cycles_with(Cycles kernel_cycles) const;
  partial_sums::Price summing() const;
  Cycles last_cast() const;

  const Layer& m_layer;
  Choice m_choice;
  const dense::Prices& m_products;
  Count m_tiles;
  Layer m_round;

  // The fields below describe the fullest tile's share of one round.
  Split m_own;  ///< Its brick, in grains.
  Bytes m_image;
  Bytes m_weights;
  Count m_partials = 0;
};

partial_sums::Plan summing_of(const Layer& layer, const Choice& choice, bool is_first_round = true);

}  // namespace tilesim::compiler::conv
