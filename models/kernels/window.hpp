#pragma once

#include <array>
#include <memory>
#include <numeric>
#include <optional>

#include "models/kernels/product.hpp"
#include "models/tensor/interval.hpp"

namespace tilesim::kernels {

/// How a window slides along one axis of an image.
struct Slide {
  Count input = 1;
  Count output = 1;
  Count taps = 1;
  Count stride = 1;
  Count dilation = 1;
  Count pad_before = 0;
  Count pad_after = 0;
  /// The input dilation: neighbouring inputs lie this many places apart. The zeros between them are
  /// neither stored nor multiplied. At most one of this and the stride is above 1.
  Count spread = 1;
  bool is_flipped = false;  ///< The first tap has the last weight.

  /// The slide of the transposed convolution, which carries each output back to the inputs that it
  /// read. Its pads may be negative.
  Slide transposed() const;

  /// The number of places from the first input to the last.
  Count extent() const { return (input - 1) * spread + 1; }
  /// The most taps of one output that can fall on an input, and not between two.
  Count live_taps() const { return ceil_div(taps, spread / std::gcd(spread, dilation)); }
  Count weight_of(Count tap) const { return is_flipped ? taps - 1 - tap : tap; }

  /// The place that a tap reads for output `position`. It may fall in the pads.
  Count place_of(Count position, Count tap) const {
    return position * stride + tap * dilation - pad_before;
  }
  /// The inputs that some outputs need, halo included. It is empty if they see only pads.
  Interval inputs_for(Interval outputs) const;
  /// The number of `outputs` that read the image at one or more of these taps.
  Count outputs_reading(Interval outputs, Interval some_taps) const;
  /// The number of taps that read inside `places`, for output `position`.
  Count taps_within(Count position, Interval places) const;
};

enum class WindowFunction : std::uint8_t {
  Convolve,
  Max,
  Mean,          ///< The mean of the taps that fall on the image.
  MeanWithPads,  ///< The mean of the taps on the image and its declared pads.
};

/// The number by which a mean pool divides the window at one row and column of its result.
Count mean_divisor(WindowFunction function, const std::array<Slide, 2>& slides, Count row,
                   Count column);

/// One value for each axis along which the work is divided. Channels count within a group.
template <class Value>
struct PerWindowAxis {
  Value batch{};
  Value groups{};
  Value inputs{};
  Value outputs{};
  Value rows{};  ///< The rows and the columns of the result.
  Value columns{};

  auto operator<=>(const PerWindowAxis&) const = default;
};

/// The loop of a channelwise kernel, which takes a vector of groups at a time.
enum class ChannelwiseLoop : std::uint8_t {
  Plain,           ///< One tap after another, on the vector unit.
  Sliding,         ///< A depthwise convolution on the matrix unit, which holds four taps of a row.
  SlidingInFloats  ///< Like `Sliding`, with float sums, which take two passes.
};

/// The kernel of a convolution or a pool. The matrix kernel holds the weights of a few taps while
/// positions stream past. The channelwise kernel, for pools and depthwise convolutions, takes a
/// vector of groups at a time.
struct WindowKernel {
  ProductKernel product;  ///< Its unit says which of the two this is.
  Count group_grain = 1;
  Count input_grain = 1;
  Count output_grain = 1;
  ChannelwiseLoop loop = ChannelwiseLoop::Plain;

  bool is_matrix() const { return product.unit == ProductUnit::Matrix; }
  /// The number of the window's rows that share a block of weights. It is above 1 if the grain of
  /// inputs does not fill a block.
  Count rows_per_block() const { return product.k_grain / input_grain; }
  /// The number of weight blocks for one grain of inputs.
  Count passes(const std::array<Slide, 2>& slides) const {
    return ceil_div(slides[0].taps, rows_per_block()) * slides[1].taps;
  }
  bool operator==(const WindowKernel&) const = default;
};

/// One tile's part of a convolution or a pool. With groups, inputs and outputs padded to G, I and O
/// grains, the variables are laid out as:
///   image    [G][I][batch][rows with halo][columns with halo][grain]
///   weights  [G][O][I][taps][output grain][grain]
///   result   [G][O][batch][rows][columns][grain]
/// The image's pads are not stored.
struct WindowTask {
  WindowFunction function{};
  WindowKernel kernel;
  std::array<Slide, 2> slides;
  /// The tile's block of the work, without the padding to whole grains.
  PerWindowAxis<Interval> brick;
  VariableId image{};
  VariableId weights{};  ///< Unused by a pool.
  VariableId result{};
  /// If groups were merged, the input and output channels of each original group. Weights off that
  /// diagonal are padding.
  std::optional<std::array<Count, 2>> diagonal_block{};

  PerWindowAxis<Count> grains() const;
  Count taps() const { return slides[0].taps * slides[1].taps; }
  Count live_taps() const { return slides[0].live_taps() * slides[1].live_taps(); }
  Count positions() const { return brick.batch.size() * brick.rows.size() * brick.columns.size(); }
  Count pixels() const;
};

/// A supervisor vertex, whose workers divide the positions.
std::unique_ptr<Vertex> make_vertex(const WindowTask& task);

/// The vertex's timing, and its arithmetic.
Work window_work(const WindowTask& task, Count workers);
void slide_window(const WindowTask& task, TileMemory& memory);

}  // namespace tilesim::kernels
