#include <fmt/core.h>

#include "models/compiler/ops/window_gradient.hpp"
#include "models/core/limits.hpp"
#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

constexpr std::size_t axes_of_an_image = 4;

/// Reads a number for each axis or side of a window. A shorter list is repeated: one number serves
/// all, and a pair serves both ends.
template <std::size_t count>
std::array<Count, count> read_sides(const Field& op, std::string_view key, Count least) {
  std::array<Count, count> sides{};
  sides.fill(least);
  const std::optional<Field> field = op.find(key);
  if (!field) {
    return sides;
  }
  const std::vector<Field> items = field->items();
  if (items.empty() || count % items.size() != 0) {
    field->refuse(
        fmt::format("it has {}", counted(std::ssize(items), "number")),
        count == 2 ? "give one, or [down, across]" : "give one, or [top, left, bottom, right]");
  }
  for (std::size_t i = 0; i < count; ++i) {
    sides.at(i) = items[i % items.size()].integer(least, limits::window_side);
  }
  return sides;
}

std::array<Count, 2> read_kernel(const Field& op) {
  op.require("kernel", "give the window's size, as in kernel: [2, 2]");
  return read_sides<2>(op, "kernel", 1);
}

/// A convolution takes its kernel's size from its weights, so the key can only confirm that.
void check_stated_kernel(const Field& op, const Shape& weights) {
  const std::optional<Field> kernel = op.find("kernel");
  if (kernel && read_sides<2>(op, "kernel", 1) != std::array{weights[2], weights[3]}) {
    kernel->refuse(fmt::format("the weights have shape {}", bracketed(weights)),
                   "make them agree, or leave the kernel out");
  }
}

compiler::WindowAttributes read_window(const Field& op, const ReadContext& context,
                                       kernels::WindowFunction function) {
  const compiler::TensorTypes& inputs = context.inputs;
  const compiler::OpDefaults options = read_op_options(op, context.defaults);
  compiler::WindowAttributes window{.function = read_flag(op, "count_include_pad")
                                                    ? kernels::WindowFunction::MeanWithPads
                                                    : function,
                                    .strides = read_sides<2>(op, "strides", 1),
                                    .dilations = read_sides<2>(op, "dilations", 1),
                                    .pads = read_sides<4>(op, "pads", 0),
                                    .ceil_mode = read_flag(op, "ceil_mode"),
                                    .search = search_options(op, options)};
  if (inputs.front().shape.size() != axes_of_an_image) {
    return window;  // The operation refuses it.
  }
  if (function != kernels::WindowFunction::Convolve) {
    window.kernel = read_kernel(op);
    return window;
  }
  window.partials = options.partials;
  if (const std::optional<Field> groups = op.find("groups")) {
    window.groups = groups->integer(1, inputs.front().shape[1]);
  }
  return window;
}

compiler::WindowAttributes read_convolution(const Field& op, const ReadContext& context) {
  const compiler::WindowAttributes window =
      read_window(op, context, kernels::WindowFunction::Convolve);
  if (const Shape& weights = context.inputs[1].shape; weights.size() == axes_of_an_image) {
    check_stated_kernel(op, weights);
  }
  return window;
}

compiler::WindowAttributes read_max_pool(const Field& op, const ReadContext& context) {
  return read_window(op, context, kernels::WindowFunction::Max);
}

compiler::WindowAttributes read_avg_pool(const Field& op, const ReadContext& context) {
  return read_window(op, context, kernels::WindowFunction::Mean);
}

/// The forward op's image size. A gradient op must state it, since several sizes give the same size
/// of result.
std::array<Count, 2> read_image_size(const Field& op) {
  const Field image = op.require("image", "give the forward op's input, as in image: [28, 28]");
  const Shape sizes = read_sizes(image);
  if (sizes.size() != 2) {
    image.refuse(fmt::format("it has {}", counted(std::ssize(sizes), "number")),
                 "give [rows, columns]");
  }
  return {sizes[0], sizes[1]};
}

compiler::WindowGradientAttributes read_conv_grad_input(const Field& op,
                                                        const ReadContext& context) {
  return {.window = read_convolution(op, context), .image = read_image_size(op)};
}

compiler::WindowGradientAttributes read_conv_grad_weights(const Field& op,
                                                          const ReadContext& context) {
  compiler::WindowAttributes window = read_window(op, context, kernels::WindowFunction::Convolve);
  window.kernel = read_kernel(op);
  return {.window = window, .of = compiler::GradientOf::Weights};
}

compiler::WindowGradientAttributes read_max_pool_grad(const Field& op, const ReadContext& context) {
  return {.window = read_max_pool(op, context)};
}

compiler::WindowGradientAttributes read_avg_pool_grad(const Field& op, const ReadContext& context) {
  return {.window = read_avg_pool(op, context), .image = read_image_size(op)};
}

template <class Attributes>
OpKind window_kind(std::string_view name, Attributes (*read_keys)(const Field&, const ReadContext&),
                   Words keys, Bounds input_count) {
  keys.insert(keys.end(),
              {"kernel", "strides", "pads", "dilations", "memory_proportion", "plan_rank"});
  const auto read = [read_keys](const Field& op, const ReadContext& context) {
    return operation_at(op, read_keys(op, context), context);
  };
  return {.name = name, .keys = std::move(keys), .input_count = input_count, .read = read};
}

}  // namespace

std::vector<OpKind> window_kinds() {
  const Words conv{"groups",      "partials",      "wide_weight_loads",
                   "fast_reduce", "staged_reduce", "cost_model"};
  Words with_image = conv;
  with_image.emplace_back("image");
  return {window_kind("conv", read_convolution, conv, {2, 3}),
          window_kind("max_pool", read_max_pool, {"ceil_mode", "cost_model"}, {1, 1}),
          window_kind("avg_pool", read_avg_pool, {"ceil_mode", "count_include_pad", "cost_model"},
                      {1, 1}),
          window_kind("conv_grad_input", read_conv_grad_input, with_image, {2, 2}),
          window_kind("conv_grad_weights", read_conv_grad_weights, conv, {2, 2}),
          window_kind("max_pool_grad", read_max_pool_grad, {"ceil_mode"}, {2, 2}),
          window_kind("avg_pool_grad", read_avg_pool_grad,
                      {"ceil_mode", "count_include_pad", "image"}, {1, 1})};
}

}  // namespace tilesim::input
