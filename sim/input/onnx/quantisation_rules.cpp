// Quantised operators. The tiles have no 8-bit arithmetic, so these work in wider types.
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

/// Integers, and what turns them into real numbers: (values - zero) * scale.
struct Quantised {
  Term values = nullptr;
  Term scale = nullptr;
  Term zero = nullptr;  ///< Null for 0.
};

/// Three inputs in that order.
Quantised quantised_at(const NodeContext& context, std::size_t first) {
  return {context.input(first), context.input(first + 1), context.optional_input(first + 2)};
}

/// A scale or zero point is one number, or lies along an axis of x, or has one for each block of
/// it.
Term lined_up(Writer& writer, Term parameter, const Value* x, Count axis, Count block = 0) {
  if (parameter == nullptr || parameter->type.elements() == 1) {
    return parameter == nullptr ? nullptr : writer.reshape(parameter, {});
  }
  const Count own = NodeContext::axis_within(axis, x->rank());
  if (block > 0) {
    return part_between(writer, repeated(writer, parameter, own, block), own, {0, x->shape()[own]});
  }
  return parameter->rank() == 1 ? along(writer, parameter, own, x->rank()) : parameter;
}

Quantised lined_up(Writer& writer, const Quantised& given, Count axis, Count block = 0) {
  return {given.values, lined_up(writer, given.scale, given.values, axis, block),
          lined_up(writer, given.zero, given.values, axis, block)};
}

bool is_zero(const Value* term) {
  return term == nullptr || (term->constant && term->constant->fill == 0);
}

/// The values less their zero point, in a type that holds that.
Term centred(Writer& writer, const Quantised& given, ElementType type) {
  Term wide = writer.cast(given.values, type);
  return is_zero(given.zero) ? wide : writer.op("sub", {wide, writer.cast(given.zero, type)});
}

Term in_floats(Writer& writer, Term term) {
  return writer.cast(term, ElementType::Float);
}

Term dequantised(Writer& writer, const Quantised& given) {
  return writer.op("mul",
                   {centred(writer, given, ElementType::Float), in_floats(writer, given.scale)});
}

/// `real.values` are the real numbers. The result has the zero point's type, if there is one.
Term quantised(Writer& writer, const Quantised& real, ElementType otherwise = ElementType::Uint8) {
  const ElementType type = real.zero != nullptr ? real.zero->type.element : otherwise;
  require_sound(is_integer(type), "it quantises to no integer type");
  Term steps = writer.op(
      "round", {writer.op("div", {in_floats(writer, real.values), in_floats(writer, real.scale)})});
  if (!is_zero(real.zero)) {
    steps = writer.op("add", {steps, in_floats(writer, real.zero)});
  }
  const ValueRange range = range_of(type);
  return writer.cast(writer.op("clip", {steps}, {{"min", range.lowest}, {"max", range.highest}}),
                     type);
}

Quantised by_attributes(const NodeContext& context) {
  return lined_up(context.writer, quantised_at(context, 0), context.integer("axis", 1),
                  context.integer("block_size", 0));
}

Terms quantise(const NodeContext& context) {
  const Count code = context.integer("output_dtype", 0);
  return {quantised(context.writer, by_attributes(context),
                    code == 0 ? ElementType::Uint8 : element_type_of(code))};
}

Terms dequantise(const NodeContext& context) {
  Term real = dequantised(context.writer, by_attributes(context));
  const Count code = context.integer("output_dtype", 0);
  return {code == 0 ? context.cast_like(real, context.input(1))
                    : context.cast_as_model(real, element_type_of(code))};
}

/// To `uint8`, over a range that holds the values and 0.
Quantised quantised_to_fit(const NodeContext& context, Term given) {
  Writer& writer = context.writer;
  Term x = in_floats(writer, given);
  const std::vector<Count> axes = counting({0, x->rank()});
  Term least = context.with_number("min", reduced(writer, x, "min", axes, false), 0);
  Term most = context.with_number("max", reduced(writer, x, "max", axes, false), 0);
  Term scale = context.with_number("div", context.op("sub", {most, least}),
                                   range_of(ElementType::Uint8).highest);
  scale = context.op("where",
                     {context.with_number("equal", scale, 0), context.scalar(1, scale), scale});
  Term zero = quantised(writer, {context.op("abs", {least}), scale});
  return {quantised(writer, {x, scale, zero}), scale, zero};
}

Terms quantise_dynamically(const NodeContext& context) {
  const auto [values, scale, zero] = quantised_to_fit(context, context.input(0));
  return {values, context.cast_like(scale, context.input(0)), zero};
}

/// Sums of integer products, and the scale that makes them real if the operands have scales.
Quantised product_of(const NodeContext& context, const std::string& type, const Quantised& a,
                     const Quantised& b) {
  Writer& writer = context.writer;
  const Terms operands{centred(writer, a, ElementType::Int), centred(writer, b, ElementType::Int)};
  Term sums = context.apply(type, operands, context.node.attributes);
  if (a.scale == nullptr) {
    return {sums};
  }
  Term by_output = type == "Conv" ? along(writer, b.scale, 1, sums->rank()) : b.scale;
  return {sums, context.op("mul", {in_floats(writer, a.scale), in_floats(writer, by_output)})};
}

/// The first operand may have a scale for each row, and the second for each column.
Quantised matrix_product(const NodeContext& context, const Quantised& a, const Quantised& b) {
  return product_of(context, "MatMul", lined_up(context.writer, a, -2),
                    lined_up(context.writer, b, -1));
}

/// The weights may have a scale for each output channel.
Quantised image_product(const NodeContext& context, const Quantised& image,
                        const Quantised& weights) {
  return product_of(context, "Conv", lined_up(context.writer, image, 1),
                    lined_up(context.writer, weights, 0));
}

using QuantisedProduct = Quantised(const NodeContext&, const Quantised&, const Quantised&);

Rule integer_sums(QuantisedProduct* product) {
  return [product](const NodeContext& context) {
    return Terms{product(context, {context.input(0), nullptr, context.optional_input(2)},
                         {context.input(1), nullptr, context.optional_input(3)})
                     .values};
  };
}

/// With the scale and the zero point that are the inputs from `first`.
Term requantised(const NodeContext& context, Term real, std::size_t first, const Value* like) {
  const Quantised wanted{real, context.input(first), context.optional_input(first + 1)};
  return quantised(context.writer, lined_up(context.writer, wanted, -1), like->type.element);
}

Rule linear_product(QuantisedProduct* product) {
  return [product](const NodeContext& context) {
    enum Input : std::uint8_t { A = 0, B = 3, OutputScale = 6, Bias = 8 };
    Quantised sums = product(context, quantised_at(context, A), quantised_at(context, B));
    if (Term bias = context.optional_input(Bias)) {
      sums.values =
          context.op("add", {sums.values, along(context.writer, bias, 1, sums.values->rank())});
    }
    return Terms{
        requantised(context, dequantised(context.writer, sums), OutputScale, context.input(A))};
  };
}

Terms quantised_gemm(const NodeContext& context) {
  enum Input : std::uint8_t { A = 0, B = 3, Bias = 6, OutputScale };
  Writer& writer = context.writer;
  const auto operand = [&](Input first, const char* transposes) {
    Quantised given = quantised_at(context, first);
    given.values = context.flag(transposes) ? last_two_swapped(writer, given.values) : given.values;
    return given;
  };
  Quantised sums = matrix_product(context, operand(A, "transA"), operand(B, "transB"));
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

/// The first `count` fields of each row of bytes, lowest bits first.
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

/// Its weights are packed, with a scale for each block of a row. They fold to the input's type.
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

Rules quantisation_rules() {
  return {{"ConvInteger", integer_sums(image_product)},
          {"DequantizeLinear", dequantise},
          {"DynamicQuantizeLinear", quantise_dynamically},
          {"MatMulInteger", integer_sums(matrix_product)},
          {"QLinearConv", linear_product(image_product)},
          {"QLinearMatMul", linear_product(matrix_product)},
          {"QuantizeLinear", quantise},
          {"com.microsoft.DequantizeLinear", dequantise},
          {"com.microsoft.DynamicQuantizeMatMul", dynamic_product},
          {"com.microsoft.MatMulIntegerToFloat", product_to_floats},
          {"com.microsoft.MatMulNBits", packed_product},
          {"com.microsoft.QGemm", quantised_gemm},
          {"com.microsoft.QLinearAdd", on_real_values("Add", 2)},
          {"com.microsoft.QLinearAveragePool", on_real_values("AveragePool", 1)},
          {"com.microsoft.QLinearGlobalAveragePool", on_real_values("GlobalAveragePool", 1)},
          {"com.microsoft.QLinearLeakyRelu", on_real_values("LeakyRelu", 1)},
          {"com.microsoft.QLinearMul", on_real_values("Mul", 2)},
          {"com.microsoft.QLinearSigmoid", on_real_values("Sigmoid", 1)},
          {"com.microsoft.QuantizeLinear", quantise}};
}

}  // namespace tilesim::input::onnx
