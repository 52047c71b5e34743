// The gradient of a view is the inverse view of its result's gradient, so no forward value is
// needed.
#include "models/compiler/ops/views.hpp"

#include "models/compiler/gradients/formula.hpp"
#include "models/compiler/gradients/rules.hpp"

namespace tilesim::compiler {
namespace {

void undo_view(const ReshapeAttributes& /*reshape*/, GradientContext& context) {
  context.give(0, Formula(context).reshape(context.gradient(), context.input_type(0).shape));
}

void undo_view(const TransposeAttributes& transpose, GradientContext& context) {
  const std::vector<Count> inverse = inverse_permutation(transpose.permutation);
  context.give(0, Formula(context).transpose(context.gradient(), inverse));
}

void undo_view(const SliceAttributes& slice, GradientContext& context) {
  context.give_range(0, slice.axis, slice.range, context.gradient());
}

void undo_view(const SplitAttributes& split, GradientContext& context) {
  const auto [first, rest] = split.slices_of(context.input_type(0).shape);
  context.give_range(0, split.axis, first.range, context.gradient(0));
  context.give_range(0, split.axis, rest.range, context.gradient(1));
}

void undo_view(const ConcatAttributes& concat, GradientContext& context) {
  Interval side;
  for (std::size_t input = 0; input < context.input_count(); ++input) {
    side = {side.end, side.end + context.input_type(input).shape[concat.axis]};
    give_if_needed(context, input,
                   [&] { return Formula(context).slice(context.gradient(), concat.axis, side); });
  }
}

/// The context sums over the axes that were expanded.
void undo_view(const ExpandAttributes& /*expand*/, GradientContext& context) {
  context.give(0, context.gradient());
}

}  // namespace

void view_gradients(GradientContext& context) {
  std::visit([&](const auto& view) { undo_view(view, context); },
             context.operation_as<View>().attributes());
}

}  // namespace tilesim::compiler
