#pragma once

#include "models/compiler/ops/window_layer.hpp"
#include "models/compiler/planners/conv/image_copy.hpp"
#include "models/compiler/planners/op_plan.hpp"

/// Expanding an axis of an image (im2col): each window along it is copied out, and its taps become
/// channels.
namespace tilesim::compiler::conv {

/// The layer with a window of one tap along the other axis. Expanding both axes of that layer is
/// the same as expanding only `axis` of the given one.
Layer along_one_axis(Layer layer, std::size_t axis);

/// Whether expanding makes few copies of each pixel. With many, no quicker kernel could make up for
/// the time that they take.
bool has_few_copies(const Layer& layer);

/// The part of an expanded image that the fullest tile holds.
struct ExpandedShare {
  Bytes stored;                        ///< The bytes that it stores.
  Count block = 1;                     ///< The channels that the kernel reads together.
  std::array<Count, 2> outputs{1, 1};  ///< The rows and the columns of windows that it has.
  std::array<Count, 2> taps{1, 1};     ///< The taps that it has of each window, down and across.
};

/// The price of expanding both axes.
CopyPrice price_of_expanding(const Layer& layer, const ExpandedShare& share, Count tiles,
                             const dense::Prices& prices);

/// The copy of an image into its expanded form.
class Expansion {
 public:
  /// `windows` is the layout to fill. Its axes are [batch, groups, channels, rows, taps down,
  /// columns, taps across], less those of size 1.
  Expansion(const Layer& layer, SharedLayout windows)
      : m_layer(layer), m_windows(std::move(windows)) {}

  /// The requirement on the image. Any layout with the channels fastest will do.
  InputRequirement requirement(Count block, TileSet tiles) const;

  /// Emits the copy. Taps on the pads are zeros.
  Tensor lower(const Tensor& image, Builder& builder) const;

 private:
  Layer m_layer;
  SharedLayout m_windows;
};

/// The flat layer that computes the non-zero pixels of a strided 1 x 1 convolution's gradient. The
/// pixels that the stride skips are zero. Any other layer is returned unchanged.
Layer without_gaps(Layer layer);

/// Copies the result of such a flat layer into its places in an image of zeros.
class Spreading {
 public:
  /// `block` is the number of channels that are stored together in the image.
  Spreading(const Layer& layer, Count block, TileSet tiles);

  const SharedLayout& result() const { return m_result; }
  Tensor lower(const Tensor& packed, StorageId storage, Builder& builder) const;

 private:
  Layer m_forward;
  SharedLayout m_result;
};

CopyPrice price_of_spreading(const Layer& layer, Count block, Count tiles,
                             const dense::Prices& prices);

}  // namespace tilesim::compiler::conv
