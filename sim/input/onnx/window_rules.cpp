// Convolutions and pools.

#include "models/core/wording.hpp"
#include "sim/input/onnx/batch_norm.hpp"
#include "sim/input/onnx/pruned_layers.hpp"
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

/// A term with two spatial axes. One with a single spatial axis becomes an image of one row.
Term as_image(Writer& writer, Term term) {
  Shape shape = term->shape();
  if (shape.size() != 3 && shape.size() != 4) {
    throw InputError(fmt::format("'{}' has shape {}", term->name, bracketed(shape)),
                     "only one or two spatial axes are supported");
  }
  shape.insert(shape.begin() + 2, 4 - shape.size(), 1);
  return writer.reshape(term, shape);
}

/// Undoes `as_image`, so that a result has as many axes as the node's input.
Term as_given(const NodeContext& context, Term image) {
  Shape shape = image->shape();
  shape.erase(shape.begin() + 2, shape.end() - (context.input(0)->rank() - 2));
  return context.writer.reshape(image, shape);
}

/// An attribute with `each` values for every spatial axis, padded with `otherwise` to two such
/// axes.
std::vector<Count> for_two_axes(const NodeContext& context, const char* name, Count each,
                                Count otherwise) {
  const Count axes = context.input(0)->rank() - 2;
  std::vector<Count> values = context.integers(name, std::vector(axes * each, otherwise));
  if (std::ssize(values) != axes * each || std::ranges::min(values) < otherwise) {
    refuse_as_invalid(fmt::format("{} of {} does not suit its input", name, bracketed(values)));
  }
  for (Count i = 0; axes == 1 && i < each; ++i) {
    values.insert(values.begin() + 2 * i, otherwise);
  }
  return values;
}

/// The strides, pads and dilations of a convolution or a pool, without those that have their
/// defaults.
Literal::Entries window_keys(const NodeContext& context, Term image, std::span<const Count> taps) {
  const std::vector<Count> strides = for_two_axes(context, "strides", 1, 1);
  const std::vector<Count> dilations = for_two_axes(context, "dilations", 1, 1);
  std::vector<Count> pads = for_two_axes(context, "pads", 2, 0);
  const std::string automatic = context.text("auto_pad");
  for (std::size_t axis = 0; axis < 2 && automatic.starts_with("SAME"); ++axis) {
    const Count size = image->shape()[2 + axis];
    const Count reach = checked_product(taps[axis] - 1, dilations[axis]) + 1;
    const Count total =
        std::max<Count>(round_up(size, strides[axis]) - strides[axis] + reach - size, 0);
    pads[axis] = automatic == "SAME_UPPER" ? total / 2 : total - total / 2;
    pads[2 + axis] = total - pads[axis];
  }
  Literal::Entries keys;
  const auto add = [&](const char* key, const std::vector<Count>& values, Count usual) {
    if (std::ranges::max(values) != usual) {
      keys.emplace_back(key, values);
    }
  };
  add("strides", strides, 1);
  add("pads", pads, 0);
  add("dilations", dilations, 1);
  return keys;
}

Terms convolution(const NodeContext& context) {
  Writer& writer = context.writer;
  Term image = as_image(writer, context.input(0));
  Term weights = as_image(writer, context.input(1));
  Term bias = context.optional_input(2);
  const NodeContext* unfolded = context.normalisation;
  if (unfolded != nullptr) {
    if (const auto folded = with_batch_norm_folded(*unfolded, {weights, bias})) {
      weights = folded->weights;
      bias = folded->bias;
      unfolded = nullptr;
    }
  }
  const std::span<const Count> taps = std::span(weights->shape()).subspan(2);
  Literal::Entries keys = window_keys(context, image, taps);
  if (context.integer("group", 1) != 1) {
    keys.emplace_back("groups", context.integer("group", 1));
  }
  Term result = writer.op(
      "conv", bias == nullptr ? Terms{image, weights} : Terms{image, weights, bias}, keys);
  if (!result->constant && keys.empty() && taps[0] * taps[1] == 1 && is_pruned(context, weights)) {
    Term pixels = sparse_layer(context, permuted(writer, image, {0, 2, 3, 1}), weights, false);
    result =
        permuted(writer, bias == nullptr ? pixels : writer.op("add", {pixels, bias}), {0, 3, 1, 2});
  }
  result = as_given(context, result);
  return {unfolded == nullptr ? result : batch_normalised(*unfolded, result)};
}

Rule pool(std::string_view kind) {
  return [kind](const NodeContext& context) {
    Term image = as_image(context.writer, context.input(0));
    const std::vector<Count> taps = for_two_axes(context, "kernel_shape", 1, 1);
    Literal::Entries keys = window_keys(context, image, taps);
    keys.emplace(keys.begin(), "kernel", taps);
    for (const char* flag : {"ceil_mode", "count_include_pad"}) {
      if (context.flag(flag)) {
        keys.emplace_back(flag, true);
      }
    }
    return Terms{as_given(context, context.writer.op(kind, {image}, keys))};
  };
}

}  // namespace

Rules window_rules() {
  return {{"AveragePool", pool("avg_pool")}, {"Conv", convolution}, {"MaxPool", pool("max_pool")}};
}

}  // namespace tilesim::input::onnx
