#include "sim/input/onnx/quantisation.hpp"

#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

Term beside(Writer& writer, Term parameter, const Value* x, Count axis, Count block) {
  if (parameter == nullptr || parameter->type.elements() == 1) {
    return parameter == nullptr ? nullptr : writer.reshape(parameter, {});
  }
  const Count own = NodeContext::axis_within(axis, x->rank());
  if (block > 0) {
    return part_between(writer, repeated(writer, parameter, own, block), own, {0, x->shape()[own]});
  }
  return parameter->rank() == 1 ? along(writer, parameter, own, x->rank()) : parameter;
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

}  // namespace

Quantised quantised_at(const NodeContext& context, std::size_t first) {
  return {context.input(first), context.input(first + 1), context.optional_input(first + 2)};
}

Quantised lined_up(Writer& writer, const Quantised& given, Count axis, Count block) {
  return {given.values, beside(writer, given.scale, given.values, axis, block),
          beside(writer, given.zero, given.values, axis, block)};
}

Term dequantised(Writer& writer, const Quantised& given) {
  return writer.op("mul",
                   {centred(writer, given, ElementType::Float), in_floats(writer, given.scale)});
}

Term quantised(Writer& writer, const Quantised& real, ElementType otherwise) {
  const ElementType type = real.zero != nullptr ? real.zero->type.element : otherwise;
  require_valid(is_integer(type), "it quantises to no integer type");
  Term steps = writer.op(
      "round", {writer.op("div", {in_floats(writer, real.values), in_floats(writer, real.scale)})});
  if (!is_zero(real.zero)) {
    steps = writer.op("add", {steps, in_floats(writer, real.zero)});
  }
  const ValueRange range = range_of(type);
  return writer.cast(writer.op("clip", {steps}, {{"min", range.lowest}, {"max", range.highest}}),
                     type);
}

Term requantised(const NodeContext& context, Term real, std::size_t first, const Value* like) {
  const Quantised wanted{real, context.input(first), context.optional_input(first + 1)};
  return quantised(context.writer, lined_up(context.writer, wanted, -1), like->type.element);
}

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

Quantised matrix_product(const NodeContext& context, const Quantised& a, const Quantised& b) {
  const Quantised by_column = lined_up(context.writer, b, -1);
  const Quantised by_row = lined_up(context.writer, a, -2);
  return product_of(context, "MatMul", by_row, by_column);
}

Quantised image_product(const NodeContext& context, const Quantised& image,
                        const Quantised& weights) {
  const Quantised by_filter = lined_up(context.writer, weights, 0);
  const Quantised by_channel = lined_up(context.writer, image, 1);
  return product_of(context, "Conv", by_channel, by_filter);
}

}  // namespace tilesim::input::onnx
