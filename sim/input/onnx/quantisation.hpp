#pragma once

#include "sim/input/onnx/node_context.hpp"

/// Helpers for the rules of quantised operators. The tiles have no 8-bit arithmetic, so these work
/// in wider types.
namespace tilesim::input::onnx {

/// Integers, and what turns them into real numbers: (values - zero) * scale.
struct Quantised {
  Term values = nullptr;
  Term scale = nullptr;
  Term zero = nullptr;  ///< Null for 0.
};

/// The node's three inputs from `first` on, as the values, the scale and the zero point.
Quantised quantised_at(const NodeContext& context, std::size_t first);

/// Reshapes the scale and the zero point so that they broadcast to the values. Each is one number,
/// or has one for each position along the axis, or one for each block of it.
Quantised lined_up(Writer& writer, const Quantised& given, Count axis, Count block = 0);

/// The real numbers, as floats.
Term dequantised(Writer& writer, const Quantised& given);

/// Quantises `real.values`. The result has the zero point's type, or `otherwise` if there is no
/// zero point.
Term quantised(Writer& writer, const Quantised& real, ElementType otherwise = ElementType::Uint8);

/// Quantises with the scale and the zero point that are the node's inputs `first` and the next.
Term requantised(const NodeContext& context, Term real, std::size_t first, const Value* like);

/// Quantises to `uint8`, over a range that holds the values and 0.
Quantised quantised_to_fit(const NodeContext& context, Term given);

/// A quantised matrix product: integer sums, and their scale if the operands have scales. The first
/// operand may have a scale for each row, and the second for each column.
Quantised matrix_product(const NodeContext& context, const Quantised& a, const Quantised& b);

/// A quantised convolution, whose weights may have a scale for each output channel.
Quantised image_product(const NodeContext& context, const Quantised& image,
                        const Quantised& weights);

}  // namespace tilesim::input::onnx
