// Operators that pad a tensor, tile it, or trade its channels for pixels.
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

/// The slice that a position past either end of an axis repeats.
Count source_of(Count position, Count size, std::string_view mode) {
  const auto wrapped = [position](Count period) { return (position % period + period) % period; };
  if (mode == "edge" || size == 1) {
    return std::clamp<Count>(position, 0, size - 1);
  }
  if (mode == "wrap") {
    return wrapped(size);
  }
  const Count period = 2 * (size - 1);
  return std::min(wrapped(period), period - wrapped(period));
}

Term pad_fill(const NodeContext& context) {
  Term given = context.optional_input(2);
  return given != nullptr && given->type.elements() > 0
             ? given
             : context.scalar(context.real("value", 0), context.input(0));
}

/// Pads one axis in the node's mode. A negative margin crops.
Term padded_axis(const NodeContext& context, Term x, Count axis, Margins margins) {
  Writer& writer = context.writer;
  const std::string mode = context.choice("mode", {"constant", "edge", "reflect", "wrap"});
  const Interval kept{std::max<Count>(-margins.before, 0),
                      x->shape()[axis] + std::min<Count>(margins.after, 0)};
  require_valid(!kept.empty(), "it crops a whole axis");
  Term cropped = part_between(writer, x, axis, kept);
  const Margins added{std::max<Count>(margins.before, 0), std::max<Count>(margins.after, 0)};
  if (mode == "constant") {
    return padded(writer, cropped, axis, added, pad_fill(context));
  }
  std::vector<Count> indices = counting({-added.before, kept.size() + added.after});
  for (Count& position : indices) {
    position = source_of(position, kept.size(), mode);
  }
  return picked(writer, cropped, axis, indices);
}

Terms pad(const NodeContext& context) {
  Term result = context.input(0);
  const std::vector<Count> pads = context.list("pads", 1);
  const std::vector<Count> axes =
      context.optional_input(3) != nullptr ? context.list(3) : counting({0, result->rank()});
  require_valid(pads.size() == 2 * axes.size(), "it does not have two pads for each axis");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    result = padded_axis(context, result, NodeContext::axis_within(axes[i], result->rank()),
                         {pads[i], pads[axes.size() + i]});
  }
  return {result};
}

Terms tile(const NodeContext& context) {
  Writer& writer = context.writer;
  Term x = context.input(0);
  const std::vector<Count> repeats = context.list(1);
  require_valid(std::ssize(repeats) == x->rank(), "it does not have a repeat for each axis");
  Shape apart;
  Shape wide;
  Shape joined;
  for (Count axis = 0; axis < x->rank(); ++axis) {
    const Count size = x->shape()[axis];
    apart.insert(apart.end(), {1, size});
    wide.insert(wide.end(), {repeats[axis], size});
    joined.push_back(checked_product(repeats[axis], size));
  }
  return {writer.reshape(expanded(writer, writer.reshape(x, apart), wide), joined)};
}

struct ImageSizes {
  Count batch = 0;
  Count channels = 0;
  Count rows = 0;
  Count columns = 0;
};

ImageSizes image_sizes(const Value* image) {
  require_valid(image->rank() == 4, "its input does not have four axes");
  const Shape& shape = image->shape();
  return {shape[0], shape[1], shape[2], shape[3]};
}

/// DepthToSpace. The mode says whether the channels of a block lie depth first (DCR) or depth last
/// (CRD).
Terms depth_to_space(const NodeContext& context) {
  Writer& writer = context.writer;
  Term x = context.input(0);
  const auto [batch, channels, rows, columns] = image_sizes(x);
  const Count block = context.size("blocksize");
  const Count left = channels / block / block;
  Term blocks =
      context.choice("mode", {"DCR", "CRD"}) == "DCR"
          ? permuted(writer, with_axes(writer, x, {1, 2}, {block, block, left}), {0, 3, 4, 1, 5, 2})
          : permuted(writer, with_axes(writer, x, {1, 2}, {left, block, block}),
                     {0, 1, 4, 2, 5, 3});
  return {writer.reshape(blocks, {batch, left, rows * block, columns * block})};
}

Terms space_to_depth(const NodeContext& context) {
  Writer& writer = context.writer;
  const auto [batch, channels, rows, columns] = image_sizes(context.input(0));
  const Count block = context.size("blocksize");
  Term blocks = writer.reshape(context.input(0),
                               {batch, channels, rows / block, block, columns / block, block});
  Term deep = context.choice("mode", {"DCR", "CRD"}) == "DCR"
                  ? permuted(writer, blocks, {0, 3, 5, 1, 2, 4})
                  : permuted(writer, blocks, {0, 1, 3, 5, 2, 4});
  return {with_axes(writer, deep, {1, 4}, {channels * block * block})};
}

}  // namespace

Rules pad_rules() {
  return {{"DepthToSpace", depth_to_space},
          {"Pad", pad},
          {"SpaceToDepth", space_to_depth},
          {"Tile", tile}};
}

}  // namespace tilesim::input::onnx
