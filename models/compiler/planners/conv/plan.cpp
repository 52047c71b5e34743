#include "models/compiler/planners/conv/plan.hpp"

#include "models/compiler/planners/conv/expansion.hpp"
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

/// The layout of all the rounds together: one round's layout, repeated along an axis.
Layout in_rounds(Layout round, std::size_t axis, Count rounds) {
  if (rounds == 1) {
    return round;
  }
  return concatenated(std::vector<const Layout*>(rounds, &round), axis);
}

/// The blocks on the diagonal of the weights of merged groups. The rest of their buffers is
/// padding.
Layout diagonal_of(const Layout& weights, const Layer& layer, Count merged) {
  std::vector<Layout> blocks;
  for (Count i = 0; i < merged; ++i) {
    blocks.push_back(sliced(sliced(weights, 1, {i * layer.outputs, (i + 1) * layer.outputs}), 2,
                            {i * layer.inputs, (i + 1) * layer.inputs}));
  }
  std::vector<const Layout*> parts;
  for (const Layout& block : blocks) {
    parts.push_back(&block);
  }
  Layout diagonal = concatenated(parts, 1);
  diagonal.buffers = weights.buffers;
  for (Piece& piece : diagonal.pieces) {
    piece.buffer %= std::ssize(weights.buffers);
  }
  return diagonal;
}

/// Takes the taps of the expanded axis back out of the input channels.
Layout unexpanded(Layout weights, const Layer& layer, std::size_t axis) {
  using Order = std::array<Count, 4>;
  const Shape split{layer.groups * layer.outputs, layer.slides.at(axis).taps, layer.inputs,
                    layer.slides.at(1 - axis).taps};
  return transposed(reshaped(std::move(weights), split),
                    axis == 0 ? Order{0, 2, 1, 3} : Order{0, 2, 3, 1});
}

SharedLayout weights_of(Plan& plan) {
  const Choice& choice = plan.tiling.choice();
  Layout weights = in_rounds(plan.tiling.weights(plan.weight_slices),
                             choice.serial_inputs > 1 ? 2 : 1, choice.rounds());
  if (const std::optional<std::size_t> axis = choice.form.expanded_axis) {
    return share(unexpanded(std::move(weights), plan.layer, *axis));
  }
  if (choice.form.merged_groups > 1) {
    weights = diagonal_of(weights, plan.layer, choice.form.merged_groups);
  }
  return with_groups_joined(std::move(weights), 0);
}

SharedLayout image_of(const Tiling& tiling, bool with_halos, std::vector<Slice>& slices) {
  return with_groups_joined(
      in_rounds(tiling.image(with_halos, slices), 2, tiling.choice().serial_inputs), 1);
}

}  // namespace

SharedLayout Plan::stored_image() const {
  std::vector<Slice> unused;
  return image_of(tiling, false, unused);
}

SharedLayout Plan::gathered_image() const {
  const Layer& round = tiling.layer();
  const Shape shape{round.batch, round.groups, round.inputs, round.slides[0].input,
                    round.slides[1].input};
  return with_groups_joined(gathered_layout(shape, image_slices), 1);
}

Layout Plan::halos_as_windows() const {
  const auto [down, across] =
      along_one_axis(layer, tiling.choice().form.expanded_axis.value()).slides;
  const Shape split{layer.batch,  layer.groups, down.taps,    across.taps,
                    layer.inputs, down.output,  across.output};
  return unfolded(*halos, split, std::array<Count, 7>{0, 1, 4, 5, 2, 6, 3});
}

partial_sums::Plan Plan::summing(Count round) const {
  return summing_of(layer, tiling.choice(), round == 0);
}

Count Plan::compute_sets() const {
  Count count = has_last_cast() ? 1 : 0;
  for (Count round = 0; round < tiling.choice().rounds(); ++round) {
    count += 1 + summing(round).compute_sets();
  }
  return count;
}

Layout as_given_weights(const Layer& layer, Layout weights) {
  if (!layer.is_transposed) {
    return weights;
  }
  const auto& [down, across] = layer.slides;
  Layout split = reshaped(std::move(weights),
                          {layer.groups, layer.outputs, layer.inputs, down.taps, across.taps});
  return reshaped(transposed(std::move(split), std::array<Count, 5>{0, 2, 1, 3, 4}),
                  {layer.groups * layer.inputs, layer.outputs, down.taps, across.taps});
}

Plan plan(const Layer& layer, const Choice& choice, TileSet tiles) {
  const Layer round = round_of(layer, choice);
  Plan plan{layer, {round, choice, tiles}};
  plan.halos = image_of(plan.tiling, true, plan.image_slices);
  if (layer.has_weights()) {
    plan.weights = weights_of(plan);
  }
  if (layer.is_transposed) {
    plan.weights = share(as_given_weights(layer, *plan.weights));
  }
  Layout sums = plan.tiling.sums(plan.sum_slices);
  plan.sums = sums.buffers;
  sums = sliced(sliced(std::move(sums), 1, {0, round.groups}), 2, {0, round.outputs});
  plan.result = with_groups_joined(in_rounds(std::move(sums), 2, choice.serial_outputs), 1);
  return plan;
}

}  // namespace tilesim::compiler::conv
