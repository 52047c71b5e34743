// onnxruntime's quantised operators.
#include "sim/input/onnx/quantisation.hpp"
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

Terms quantised_gemm(const NodeContext& context) {
  enum Input : std::uint8_t { A = 0, B = 3, Bias = 6, OutputScale };
  Writer& writer = context.writer;
  const auto operand = [&](Input first, const char* transposes) {
    Quantised given = quantised_at(context, first);
    given.values = context.flag(transposes) ? last_two_swapped(writer, given.values) : given.values;
    return given;
  };
  const Quantised b = operand(B, "transB");
  const Quantised a = operand(A, "transA");
  Quantised sums = matrix_product(context, a, b);
  if (Term bias = context.optional_input(Bias)) {
    sums.values = context.op("add", {sums.values, bias});
  }
  sums.scale = context.with_number("mul", sums.scale, context.real("alpha", 1));
  Term real = dequantised(writer, sums);
  return {context.optional_input(OutputScale) != nullptr
              ? requantised(context, real, OutputScale, context.input(A))
              : context.cast_like(real, context.input(A + 1))};
}

Term as_real(const NodeContext& context, const Quantised& sums, Term bias) {
  Term real = context.cast_like(dequantised(context.writer, sums), context.input(2));
  return bias == nullptr ? real : context.op("add", {real, bias});
}

Terms product_to_floats(const NodeContext& context) {
  enum Input : std::uint8_t { A, B, ScaleOfA, ScaleOfB, ZeroOfA, ZeroOfB, Bias };
  const Quantised a{context.input(A), context.input(ScaleOfA), context.optional_input(ZeroOfA)};
  const Quantised b{context.input(B), context.input(ScaleOfB), context.optional_input(ZeroOfB)};
  return {as_real(context, matrix_product(context, a, b), context.optional_input(Bias))};
}

Terms dynamic_product(const NodeContext& context) {
  const Quantised a = quantised_to_fit(context, context.input(0));
  return {as_real(context, matrix_product(context, a, quantised_at(context, 1)),
                  context.optional_input(4))};
}

/// A standard operator on the real values of some quantised operands.
Rule on_real_values(const std::string& type, std::size_t operands) {
  return [=](const NodeContext& context) {
    constexpr std::size_t inputs_of_each = 3;
    refuse_if(context.flag("channels_last"), "channels_last");
    Terms reals;
    for (std::size_t i = 0; i < operands; ++i) {
      reals.push_back(dequantised(
          context.writer, lined_up(context.writer, quantised_at(context, inputs_of_each * i), -1)));
    }
    Term real = context.apply(type, reals, context.node.attributes);
    return Terms{requantised(context, real, inputs_of_each * operands, context.input(0))};
  };
}

/// Unpacks the first `count` integers of each row of bytes, lowest bits first. The node's `bits` is
/// their width.
Term unpacked(const NodeContext& context, Term bytes, Count rows, Count count) {
  constexpr Count byte_bits = 8;
  Writer& writer = context.writer;
  const Count bits = context.integer("bits", 4);
  refuse_if(bits < 1 || byte_bits % bits != 0, fmt::format("a width of {} bits", bits));
  std::vector<double> places;
  for (Count shift = 0; shift < byte_bits; shift += bits) {
    places.push_back(1 << shift);
  }
  Term shifted =
      context.op("div", {writer.reshape(bytes, {rows, -1, 1}),
                         writer.listed({{std::ssize(places)}, ElementType::Int}, places)});
  return part_between(writer,
                      joined_from(writer, context.with_number("fmod", shifted, 1 << bits), 1), 1,
                      {0, count});
}

/// MatMulNBits. Its weights are packed, with a scale for each block of a row. They are dequantised
/// to the input's type as the model is read.
Terms packed_product(const NodeContext& context) {
  enum Input : std::uint8_t { A, Weights, Scales, Zeros, Groups, Bias };
  refuse_if(context.optional_input(Groups) != nullptr, "g_idx");
  Writer& writer = context.writer;
  const Count rows = context.size("N");
  const Count block = context.size("block_size");
  const Count blocks = ceil_div(context.size("K"), block);
  Quantised weights{unpacked(context, context.input(Weights), rows, context.size("K")),
                    writer.reshape(context.input(Scales), {rows, blocks}),
                    context.optional_input(Zeros)};
  if (weights.zero == nullptr) {
    weights.zero = writer.filled({{}, ElementType::Int}, 1 << (context.integer("bits", 4) - 1));
  } else {
    weights.zero = is_floating(weights.zero->type.element)
                       ? writer.reshape(weights.zero, {rows, blocks})
                       : unpacked(context, weights.zero, rows, blocks);
  }
  Term real =
      context.cast_like(dequantised(writer, lined_up(writer, weights, 1, block)), context.input(A));
  return {context.apply("Gemm", {context.input(A), real, context.optional_input(Bias)},
                        {{"transB", {.integers = {1}}}})};
}

}  // namespace

Rules fused_quantisation_rules() {
  return {{"com.microsoft.DynamicQuantizeMatMul", dynamic_product},
          {"com.microsoft.MatMulIntegerToFloat", product_to_floats},
          {"com.microsoft.MatMulNBits", packed_product},
          {"com.microsoft.QGemm", quantised_gemm},
          {"com.microsoft.QLinearAdd", on_real_values("Add", 2)},
          {"com.microsoft.QLinearAveragePool", on_real_values("AveragePool", 1)},
          {"com.microsoft.QLinearGlobalAveragePool", on_real_values("GlobalAveragePool", 1)},
          {"com.microsoft.QLinearLeakyRelu", on_real_values("LeakyRelu", 1)},
          {"com.microsoft.QLinearMul", on_real_values("Mul", 2)},
          {"com.microsoft.QLinearSigmoid", on_real_values("Sigmoid", 1)}};
}

}  // namespace tilesim::input::onnx
