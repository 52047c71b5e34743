#include "models/compiler/planners/conv/plan.hpp"

#include "models/tensor/views.hpp"

namespace tilesim::compiler::conv {
namespace {

/// The layout with its axis of groups merged into the next axis.
SharedLayout with_groups_joined(Layout layout, std::size_t axis) {
  Shape shape = layout.shape;
  shape[axis + 1] *= shape[axis];
  shape.erase(shape.begin() + static_cast<Count>(axis));
  return share(reshaped(std::move(layout), shape));
}

}  // namespace

SharedLayout Plan::image_at_rest() const {
  std::vector<Slice> unused;
  return with_groups_joined(tiling.image(false, unused), 1);
}

SharedLayout Plan::gathered_image() const {
  const Layer& layer = tiling.layer();
  const Shape shape{layer.batch, layer.groups, layer.inputs, layer.slides[0].input,
                    layer.slides[1].input};
  return with_groups_joined(gathered_layout(shape, image_slices), 1);
}

Plan plan(const Layer& layer, const Choice& choice, TileSet tiles) {
  Plan plan{{layer, choice, tiles}};
  plan.halos = with_groups_joined(plan.tiling.image(true, plan.image_slices), 1);
  if (layer.has_weights()) {
    plan.weights = with_groups_joined(plan.tiling.weights(plan.weight_slices), 0);
  }
  plan.partials = share(plan.tiling.partials());
  plan.sums = share(plan.tiling.sums(plan.sum_slices));
  plan.summing = summing_of(layer, choice);
  plan.result = with_groups_joined(
      sliced(sliced(*plan.sums, 1, {0, layer.groups}), 2, {0, layer.outputs}), 1);
  return plan;
}

}  // namespace tilesim::compiler::conv
