// The standard quantised operators.
#include "sim/input/onnx/quantisation.hpp"
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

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

Terms quantise_dynamically(const NodeContext& context) {
  const auto [values, scale, zero] = quantised_to_fit(context, context.input(0));
  return {values, context.cast_like(scale, context.input(0)), zero};
}

using QuantisedProduct = Quantised(const NodeContext&, const Quantised&, const Quantised&);

Rule integer_sums(QuantisedProduct* product) {
  return [product](const NodeContext& context) {
    return Terms{product(context, {context.input(0), nullptr, context.optional_input(2)},
                         {context.input(1), nullptr, context.optional_input(3)})
                     .values};
  };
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
          {"com.microsoft.QuantizeLinear", quantise}};
}

}  // namespace tilesim::input::onnx
