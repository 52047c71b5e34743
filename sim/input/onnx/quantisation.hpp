#pragma once

#include "sim/input/onnx/node_context.hpp"

/// What the rules for quantised operators share. The tiles have no 8-bit arithmetic, so these work
/// in wider types.
namespace tilesim::input::onnx {

/// Integers, and what turns them into real numbers: (values - zero) * scale.
struct Quantised {
  Term values = nullptr;
  Term scale = nullptr;
  Term zero = nullptr;  ///< Null for 0.
};

/// Three inputs in that order.
Quantised quantised_at(const NodeContext& context, std::size_t first);

/// With a scale and a zero point that broadcast to the values. Each is one number, or lies along
/// the axis, or has a number for each block of it.
Quantised lined_up(Writer& writer, const Quantised& given, Count axis, Count block = 0);

/// The real numbers, as floats.
Term dequantised(Writer& writer, const Quantised& given);

/// `real.values` are the real numbers. The result has the zero point's type, if there is one.
Term quantised(Writer& writer, const Quantised& real, ElementType otherwise = ElementType::Uint8);

/// With the scale and the zero point that are the node's inputs from `first`.
Term requantised(const NodeContext& context, Term real, std::size_t first, const Value* like);

/// To `uint8`, over a range that holds the values and 0.
Quantised quantised_to_fit(const NodeContext& context, Term given);

/// Integer sums, with the scale that makes them real if the operands have scales. The first operand
/// may have a scale for each row, and the second for each column.
Quantised matrix_product(const NodeContext& context, const Quantised& a, const Quantised& b);

/// The same for a convolution, whose weights may have a scale for each output channel.
Quantised image_product(const NodeContext& context, const Quantised& image,
                        const Quantised& weights);

}  // namespace tilesim::input::onnx
