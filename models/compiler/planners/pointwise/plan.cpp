#include "models/compiler/planners/pointwise/plan.hpp"

#include <map>
#include <numeric>

namespace tilesim::compiler::pointwise {
namespace {

/// Whether an input has the output's shape, and so is not broadcast.
bool is_whole(const Input& input, const Request& request) {
  return input.type.shape == request.output.shape;
}

bool can_overwrite(const Input& input, const Request& request) {
  return input.is_last_use && input.type == request.output &&
         (!input.layout || is_dense(*input.layout));
}

/// The layout of the anchor, the input whose tiles do the work. That is the input with the fewest
/// elements on its fullest tile, but within a factor of two one that can be overwritten wins. An
/// update always runs where its first operand lies. Null if no input can be the anchor.
SharedLayout anchor_of(const Request& request) {
  const Input& first = request.inputs.front();
  if (kernels::is_update(request.function) && first.layout && is_whole(first, request) &&
      is_dense(*first.layout)) {
    return first.layout;
  }
  const auto is_candidate = [&](const Input& input) {
    return input.layout && is_whole(input, request) && !input.layout->pieces.empty();
  };
  if (std::ranges::count_if(request.inputs, is_candidate) == 1) {
    return std::ranges::find_if(request.inputs, is_candidate)->layout;
  }
  const Input* anchor = nullptr;
  Count anchor_load = 0;
  for (const Input& input : request.inputs) {
    if (!is_candidate(input)) {
      continue;
    }
    const Count load = std::ranges::max(used_elements(*input.layout));
    const auto saves_room = [&] {
      return can_overwrite(input, request) && !can_overwrite(*anchor, request);
    };
    if (anchor == nullptr || 2 * load < anchor_load || (load <= 2 * anchor_load && saves_room())) {
      anchor = &input;
      anchor_load = load;
    }
  }
  return anchor != nullptr ? anchor->layout : nullptr;
}

/// The piece of a broadcast input that an output piece reads, with its elements in the same order.
Piece projected(const Piece& piece, const Shape& shape) {
  const std::size_t new_axes = piece.box.size() - shape.size();
  Piece part;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool is_broadcast = shape[axis] == 1;
    part.box.push_back(is_broadcast ? Interval{0, 1} : piece.box[new_axes + axis]);
    part.strides.push_back(is_broadcast ? Stride{} : piece.strides[new_axes + axis]);
  }
  return compacted(part, 0);
}

/// The layout into which a broadcast input is fetched: one buffer per output buffer, holding one
/// aligned copy of each part that it needs.
Layout parts_to_fetch(const Layout& output, const TensorType& input, std::vector<Count>& feeds) {
  const Count alignment = elements_per_vector(input.element);
  Layout fetched{input.shape, output.buffers, {}};
  for (Buffer& buffer : fetched.buffers) {
    buffer.elements = 0;
  }
  fetched.pieces.reserve(output.pieces.size());
  // A buffer usually holds the end of one row, some whole rows, and the start of another.
  constexpr std::size_t usual_parts = 3;
  std::vector<SmallVector<Count, usual_parts>> parts_in(output.buffers.size());
  for (const Piece& piece : output.pieces) {
    Piece part = projected(piece, input.shape);
    auto& held = parts_in[piece.buffer];
    const Count* same = std::ranges::find_if(held, [&](Count other) {
      return fetched.pieces[other].box == part.box && fetched.pieces[other].strides == part.strides;
    });
    if (same != held.end()) {
      feeds.push_back(*same);
      continue;
    }
    Count& filled = fetched.buffers[piece.buffer].elements;
    part.buffer = piece.buffer;
    part.offset = round_up(filled, alignment);
    filled = part.offset + volume(part.box);
    held.push_back(std::ssize(fetched.pieces));
    feeds.push_back(held.back());
    fetched.pieces.push_back(std::move(part));
  }
  return fetched;
}

}  // namespace

Plan plan(const Request& request, TileSet tiles) {
  const SharedLayout placed = anchor_of(request);
  const SharedLayout anchor = placed ? placed : share(row_aligned_layout(request.output, tiles));
  Plan plan;
  plan.kernel = {request.function, {request.output.element}, request.constants};
  plan.output = without_padding(anchor);
  for (std::size_t i = 0; i < request.inputs.size(); ++i) {
    const Input& input = request.inputs[i];
    plan.kernel.types.at(i + 1) = input.type.element;
    std::vector<Count>& feeds = plan.feeds.emplace_back();
    if (!is_whole(input, request)) {
      plan.inputs.push_back(input.layout ? input.layout
                                         : share(linear_layout_at_end(input.type, tiles)));
      plan.fetched.push_back(share(parts_to_fetch(*plan.output, input.type, feeds)));
      continue;
    }
    const bool lies_as_anchor = are_equal(input.layout, anchor);
    plan.inputs.push_back(lies_as_anchor ? input.layout : plan.output);
    plan.fetched.emplace_back();
    feeds.resize(plan.output->pieces.size());
    std::iota(feeds.begin(), feeds.end(), 0);
    if (!plan.overwritten && can_overwrite(input, request) && (lies_as_anchor || !input.layout)) {
      plan.overwritten = i;
    }
  }
  plan.kernel.in_place = plan.overwritten.has_value();
  return plan;
}

OpLayouts layouts_of(const Plan& plan) {
  OpLayouts layouts{{}, {plan.output}, {{"in_place", plan.kernel.in_place}}};
  layouts.in_place_of = plan.overwritten;
  for (const SharedLayout& layout : plan.inputs) {
    layouts.inputs.push_back({.layout = layout, .priced = true});
  }
  return layouts;
}

}  // namespace tilesim::compiler::pointwise
