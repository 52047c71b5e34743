#pragma once

#include "models/compiler/ops/window_layer.hpp"
#include "models/compiler/planners/conv/arrival.hpp"
#include "models/compiler/planners/op_plan.hpp"

/// Expanding an axis of an image: each window along it is copied out, and its taps become channels.
namespace tilesim::compiler::conv {

/// The layer with its window along one axis only. Expanding all of this expands that axis.
Layer along_one_axis(Layer layer, std::size_t axis);

/// Whether a pixel is copied few enough times for any kernel to save what the copy costs.
bool has_few_copies(const Layer& layer);

/// How a plan deals the expanded image to its tiles.
struct ExpandedShare {
  Bytes stored;                        ///< On the fullest tile.
  Count block = 1;                     ///< The channels that the kernel reads together.
  std::array<Count, 2> outputs{1, 1};  ///< The rows and the columns of windows that a tile has.
  std::array<Count, 2> taps{1, 1};     ///< How many taps it has of each, down and across.
};

/// The price of expanding both axes.
ArrivalPrice price_of_expanding(const Layer& layer, const ExpandedShare& share, Count tiles,
                                const dense::Prices& prices);

class Expansion {
 public:
  /// `windows` is the layout to fill. Its axes are [batch, groups, channels, rows, taps down,
  /// columns, taps across], less those of size 1.
  Expansion(const Layer& layer, SharedLayout windows)
      : m_layer(layer), m_windows(std::move(windows)) {}

  /// Any layout with the channels fastest will do.
  InputRequirement requirement(Count block, TileSet tiles) const;

  /// Emits the copy. Taps on the pads are zeros.
  Tensor lower(const Tensor& image, Builder& builder) const;

 private:
  Layer m_layer;
  SharedLayout m_windows;
};

/// The gradient of a strided 1 x 1 convolution is zero at the pixels that the stride skips. For
/// such a layer, this gives the flat one that computes the rest. Any other is returned as it is.
Layer without_gaps(Layer layer);

/// Copies the result of that flat layer into an image of zeros, which undoes an expansion.
class Spreading {
 public:
  /// The image has so many channels together.
  Spreading(const Layer& layer, Count block, TileSet tiles);

  const SharedLayout& result() const { return m_result; }
  Tensor lower(const Tensor& packed, StorageId storage, Builder& builder) const;

 private:
  Layer m_forward;
  SharedLayout m_result;
};

ArrivalPrice price_of_spreading(const Layer& layer, Count block, Count tiles,
                                const dense::Prices& prices);

}  // namespace tilesim::compiler::conv
