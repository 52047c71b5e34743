// Models from TensorFlow pad an image with a node of its own, which a convolution can do for free.
#include <array>
#include <utility>

#include "models/compiler/ops/views.hpp"
#include "models/compiler/ops/window.hpp"
#include "sim/input/onnx/rewriter.hpp"

namespace tilesim::input::onnx {
namespace {

using ImagePads = std::array<Count, 4>;  ///< Top, left, bottom and right.

/// If an op is a concat that pads an image's rows or columns with zeros, adds their widths to
/// `pads` and returns the image. Otherwise returns null.
Term without_margins(const Value* op, ImagePads& pads) {
  constexpr Count first_spatial_axis = 2;
  const auto* concat = compiler::view_attributes<compiler::ConcatAttributes>(op->operation);
  Terms rest = op->inputs;
  std::erase_if(rest, [](Term part) { return number_in(part) == 0; });
  if (concat == nullptr || concat->axis < first_spatial_axis || rest.size() != 1) {
    return nullptr;
  }
  Count side = concat->axis - first_spatial_axis;
  for (const Value* part : op->inputs) {
    if (part == rest.front()) {
      side += 2;
    } else {
      pads.at(side) += part->shape()[concat->axis];
    }
  }
  return rest.front();
}

}  // namespace

std::optional<Replacement> absorb_pads(const RewriteContext& /*context*/, Term op) {
  if (op->kind != "conv") {
    return std::nullopt;
  }
  ImagePads pads = operation_of<compiler::Window>(op)->attributes().pads;
  Replacement padding{{}, "conv", op->inputs, op->keys};
  while (Term inner = without_margins(padding.inputs.front(), pads)) {
    padding.absorbed.push_back(std::exchange(padding.inputs.front(), inner));
  }
  if (padding.absorbed.empty()) {
    return std::nullopt;
  }
  std::erase_if(padding.keys, [](const auto& key) { return key.first == "pads"; });
  padding.keys.emplace_back("pads", std::vector(pads.begin(), pads.end()));
  return padding;
}

}  // namespace tilesim::input::onnx
