// With a stride of s, output q * s + r of a transposed convolution takes only the taps r, r + s,
// and so on. So it is an ordinary convolution with an output channel for each phase r, whose
// channels are then interleaved. No zeros are put between the pixels.
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

/// One spatial axis of the node.
struct TransposedAxis {
  Count size = 0;  ///< The input's size.
  Count taps = 0;
  Count stride = 1;
  Count dilation = 1;
  Interval kept{};  ///< The outputs that the pads leave.

  Count reach() const { return checked_product(taps - 1, dilation) + 1; }
  Count taps_per_phase() const { return ceil_div(reach(), stride); }
};

/// One axis's value of an attribute that has `count` of them, each at least its default.
Count value_at(const NodeContext& context, const char* name, Count position, Count count,
               Count usual) {
  const std::vector<Count> values = context.integers(name, std::vector(count, usual));
  require_valid(std::ssize(values) == count && values[position] >= usual,
                fmt::format("{} of {} does not suit its input", name, bracketed(values)));
  return values[position];
}

TransposedAxis transposed_axis(const NodeContext& context, Count axis, Count axes) {
  TransposedAxis own{context.input(0)->shape()[2 + axis], context.input(1)->shape()[2 + axis],
                     value_at(context, "strides", axis, axes, 1),
                     value_at(context, "dilations", axis, axes, 1)};
  const Count whole = checked_product(own.size - 1, own.stride) + own.reach() +
                      value_at(context, "output_padding", axis, axes, 0);
  const std::string automatic = context.text("auto_pad");
  const std::vector<Count> stated = context.integers("output_shape");
  if (std::ssize(stated) < axes && !automatic.starts_with("SAME")) {
    own.kept = {value_at(context, "pads", axis, 2 * axes, 0),
                whole - value_at(context, "pads", axes + axis, 2 * axes, 0)};
  } else {
    const Count wanted =
        std::ssize(stated) < axes ? own.size * own.stride : stated.end()[axis - axes];
    const Count total = std::max<Count>(whole - wanted, 0);
    const Count first = automatic == "SAME_UPPER" ? total / 2 : total - total / 2;
    own.kept = {first, first + wanted};
  }
  require_valid(!own.kept.empty(), "its pads leave no output");
  return own;
}

/// Turns an axis of the kernel into [phases, taps], with the taps reversed and zeros in the gaps.
Term by_phase(Writer& writer, Term weights, Count axis, const TransposedAxis& own) {
  const Count each = own.taps_per_phase();
  std::vector<Count> indices;
  for (const Count i : counting({0, checked_product(own.stride, each)})) {
    const Count offset = (each - 1 - i % each) * own.stride + i / each;
    const bool is_tap = offset % own.dilation == 0 && offset < own.reach();
    indices.push_back(is_tap ? offset / own.dilation : own.taps);
  }
  const bool has_gaps = std::ssize(indices) > own.taps;
  Term taps = picked(writer, padded(writer, weights, axis, {0, has_gaps ? 1 : 0}), axis, indices);
  return with_axes(writer, taps, {axis, axis + 1}, {own.stride, each});
}

/// From [in, out / groups, taps...] to [out * phases..., in / groups, taps per phase...].
Term phase_weights(const NodeContext& context, std::span<const TransposedAxis> axes, Count groups) {
  Writer& writer = context.writer;
  const Count count = std::ssize(axes);
  Term weights = with_axes(writer, context.input(1), {0, 1}, {groups, -1});
  std::vector<Count> outer{0, 2};
  std::vector<Count> inner{1};
  for (Count i = 0; i < count; ++i) {
    const Count axis = 3 + 2 * i;
    weights = by_phase(writer, weights, axis, axes[i]);
    outer.push_back(axis);
    inner.push_back(axis + 1);
  }
  return with_axes(writer, permuted(writer, weights, followed_by(outer, inner)),
                   {0, std::ssize(outer)}, {-1});
}

/// From [batch, out * phases..., positions...] to [batch, out, positions * phases...].
Term interleaved(Writer& writer, Term phases, std::span<const TransposedAxis> axes) {
  const Count count = std::ssize(axes);
  Shape channels{-1};
  Shape joined{phases->shape().front(), -1};
  std::vector<Count> order{0, 1};
  for (Count i = 0; i < count; ++i) {
    channels.push_back(axes[i].stride);
    joined.push_back(phases->shape()[2 + i] * axes[i].stride);
    order.insert(order.end(), {2 + count + i, 2 + i});
  }
  return writer.reshape(permuted(writer, with_axes(writer, phases, {1, 2}, channels), order),
                        joined);
}

Terms transposed_convolution(const NodeContext& context) {
  Writer& writer = context.writer;
  Term x = context.input(0);
  const Count count = x->rank() - 2;
  refuse_if(count != 1 && count != 2, "an input without one or two spatial axes");
  require_valid(context.input(1)->rank() == x->rank(), "its input and its weights differ in rank");
  std::vector<TransposedAxis> axes;
  std::vector<Count> pads;
  for (Count axis = 0; axis < count; ++axis) {
    pads.push_back(axes.emplace_back(transposed_axis(context, axis, count)).taps_per_phase() - 1);
  }
  const Count groups = context.integer("group", 1);
  const Attributes attributes{{"group", {.integers = {groups}}},
                              {"pads", {.integers = followed_by(pads, pads)}}};
  Term result = interleaved(
      writer, context.apply("Conv", {x, phase_weights(context, axes, groups)}, attributes), axes);
  for (Count i = 0; i < count; ++i) {
    const Count beyond = std::max<Count>(axes[i].kept.end - result->shape()[2 + i], 0);
    result = part_between(writer, padded(writer, result, 2 + i, {0, beyond}), 2 + i, axes[i].kept);
  }
  Term bias = context.optional_input(2);
  return {bias == nullptr ? result
                          : context.op("add", {result, along(writer, bias, 1, x->rank())})};
}

}  // namespace

Rules transposed_convolution_rules() {
  return {{"ConvTranspose", transposed_convolution}};
}

}  // namespace tilesim::input::onnx
