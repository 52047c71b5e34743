#include "models/compiler/ops/window.hpp"

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

constexpr std::size_t axes_of_an_image = 4;

/// A shorter list is repeated: one number for all, or a pair for both ends.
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
  const auto is_image = [](const TensorType& input) {
    return input.shape.size() == axes_of_an_image;
  };
  if (!is_image(inputs.front())) {
    return window;  // The operation refuses it.
  }
  if (function != kernels::WindowFunction::Convolve) {
    op.require("kernel", "give the window's size, as in kernel: [2, 2]");
    window.kernel = read_sides<2>(op, "kernel", 1);
    return window;
  }
  window.partials = options.partials;
  if (const std::optional<Field> groups = op.find("groups")) {
    window.groups = groups->integer(1, inputs.front().shape[1]);
  }
  if (is_image(inputs[1])) {
    check_stated_kernel(op, inputs[1].shape);
  }
  return window;
}

OpKind window_kind(kernels::WindowFunction function, std::string_view name, Words keys,
                   Bounds input_count) {
  keys.insert(keys.end(), {"kernel", "strides", "pads", "dilations", "memory_proportion",
                           "plan_rank", "cost_model"});
  const auto read = [function](const Field& op, const ReadContext& context) {
    return operation_at(op, read_window(op, context, function), context);
  };
  return {.name = name, .keys = std::move(keys), .input_count = input_count, .read = read};
}

}  // namespace

std::vector<OpKind> window_kinds() {
  using enum kernels::WindowFunction;
  return {window_kind(Convolve, "conv",
                      {"groups", "partials", "wide_weight_loads", "fast_reduce", "staged_reduce"},
                      {2, 3}),
          window_kind(Max, "max_pool", {"ceil_mode"}, {1, 1}),
          window_kind(Mean, "avg_pool", {"ceil_mode", "count_include_pad"}, {1, 1})};
}

}  // namespace tilesim::input
