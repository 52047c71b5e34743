#include "models/compiler/ops/window_keys.hpp"

#include <fmt/core.h>

#include "models/compiler/ops/keys.hpp"
#include "models/core/limits.hpp"

namespace tilesim {
namespace {

constexpr std::size_t image_rank = 4;

/// A shorter list is repeated: one number for all, or a pair for both ends.
std::vector<Count> read_sides(const Field& op, std::string_view key, std::size_t count,
                              Count least) {
  const std::optional<Field> field = op.find(key);
  if (!field) {
    return std::vector<Count>(count, least);
  }
  const std::vector<Field> items = field->items();
  if (items.empty() || count % items.size() != 0) {
    field->refuse(
        fmt::format("it has {}", counted(std::ssize(items), "number")),
        count == 2 ? "give one, or [down, across]" : "give one, or [top, left, bottom, right]");
  }
  std::vector<Count> sides;
  for (std::size_t i = 0; i < count; ++i) {
    sides.push_back(items[i % items.size()].integer(least, limits::window_side));
  }
  return sides;
}

std::array<Slide, 2> read_slides(const Field& op, const Shape& image, std::span<const Count> taps) {
  const std::vector<Count> strides = read_sides(op, "strides", 2, 1);
  const std::vector<Count> dilations = read_sides(op, "dilations", 2, 1);
  const std::vector<Count> pads = read_sides(op, "pads", 4, 0);
  std::array<Slide, 2> slides;
  for (std::size_t axis = 0; axis < slides.size(); ++axis) {
    Slide& slide = slides.at(axis) = {image[2 + axis], 0,          taps[axis],    strides[axis],
                                      dilations[axis], pads[axis], pads[2 + axis]};
    const Count reach = checked_product(slide.taps - 1, slide.dilation) + 1;
    const Count room = slide.input + slide.pad_before + slide.pad_after - reach;
    // With ceil_mode, even the first window may run past the pads by less than a stride.
    const bool rounds_up = read_flag(op, "ceil_mode");
    if (room < (rounds_up ? 1 - slide.stride : 0)) {
      op.refuse(
          fmt::format("a window that spans {} does not fit axis {} of the image {}, with its pads",
                      reach, 2 + axis, bracketed(image)),
          "pad it more, or make the kernel or its dilation smaller");
    }
    slide.output = std::max<Count>(room, 0) / slide.stride + 1;
    // As in ONNX, a window may run past the pads, but not start in those at the end.
    if (rounds_up && room % slide.stride > 0 && slide.place_of(slide.output, 0) < slide.input) {
      ++slide.output;
    }
  }
  return slides;
}

void read_weights(const Field& op, const OpContext& context, conv::Layer& layer) {
  const Shape& image = context.inputs[0].type.shape;
  const Shape& weights = context.inputs[1].type.shape;
  const std::optional<Field> groups = op.find("groups");
  layer.groups = groups ? groups->integer(1, image[1]) : 1;
  if (weights.size() != image_rank || checked_product(weights[1], layer.groups) != image[1] ||
      weights[0] % layer.groups != 0) {
    op.refuse(fmt::format("weights of shape {} do not suit an image of shape {} in {}",
                          bracketed(weights), bracketed(image), counted(layer.groups, "group")),
              "make them [filters, channels / groups, rows, columns], with as many filters in each "
              "group");
  }
  layer.inputs = weights[1];
  layer.outputs = weights[0] / layer.groups;
  const std::vector<Count> taps{weights[2], weights[3]};
  if (const std::optional<Field> kernel = op.find("kernel");
      kernel && read_sides(op, "kernel", 2, 1) != taps) {
    kernel->refuse(fmt::format("the weights have shape {}", bracketed(weights)),
                   "make them agree, or leave the kernel out");
  }
  layer.slides = read_slides(op, image, taps);
  if (context.inputs.size() > 2 && context.inputs[2].type.shape != Shape{weights[0]}) {
    op.refuse(fmt::format("a bias of shape {} does not suit weights of shape {}",
                          bracketed(context.inputs[2].type.shape), bracketed(weights)),
              "give it one value for each filter");
  }
}

}  // namespace

conv::Layer read_window_layer(const Field& op, const OpContext& context, WindowFunction function) {
  const TensorType& image = context.inputs.front().type;
  require_float_or_half(image.element);
  if (image.shape.size() != image_rank) {
    op.refuse(fmt::format("its input has shape {}", bracketed(image.shape)),
              "reshape it to [batch, channels, rows, columns]");
  }
  const bool in_halves =
      read_partials(op) == ElementType::Half && image.element == ElementType::Half;
  conv::Layer layer{.function = function,
                    .batch = image.shape[0],
                    .groups = image.shape[1],
                    .type = image.element,
                    .partials = in_halves ? ElementType::Half : ElementType::Float};
  if (layer.has_weights()) {
    read_weights(op, context, layer);
    return layer;
  }
  op.require("kernel", "give the window's size, as in kernel: [2, 2]");
  layer.slides = read_slides(op, image.shape, read_sides(op, "kernel", 2, 1));
  layer.function = read_flag(op, "count_include_pad") ? WindowFunction::MeanWithPads : function;
  return layer;
}

}  // namespace tilesim
