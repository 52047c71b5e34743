#include "models/compiler/planners/sparse/plan.hpp"

#include "models/compiler/planners/sparse/cost.hpp"
#include "models/compiler/planners/sparse/propagation.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler::sparse {
namespace {

Axis other_than(Axis axis) {
  return axis == &Xyz::x ? &Xyz::y : &Xyz::x;
}

/// A tile's slice of a dense tensor whose channels run along the axis, padding included.
Piece slice_at(const Geometry& geometry, Axis axis, Xyz position) {
  const Xyz extent = geometry.extent();
  const Count first = position.*axis * extent.*axis;
  return {{{position.z * extent.z, (position.z + 1) * extent.z}, {first, first + extent.*axis}},
          0,
          0,
          {{1}, {extent.z}}};
}

Interval buckets_of_group(const Geometry& geometry, Count group) {
  return {group * geometry.buckets_per_group(), (group + 1) * geometry.buckets_per_group()};
}

/// Calls `visit` with each of a group's slices, and the tiles that use it.
template <class Visit>
void for_each_slice(const PassPlan& plan, Count group, Axis axis, const Visit& visit) {
  const Geometry& geometry = plan.geometry();
  const Axis across = other_than(axis);
  const Interval buckets = buckets_of_group(geometry, group);
  for (Count bucket = buckets.begin; bucket < buckets.end; ++bucket) {
    const Xyz position = geometry.position_of(bucket);
    if (position.*across > 0) {
      continue;
    }
    std::vector<TileId> tiles;
    for (Xyz offset{0, 0, 0}; offset.*across < geometry.partition().*across; ++(offset.*across)) {
      tiles.push_back(plan.tile_of(geometry.shifted(bucket, offset)));
    }
    visit(slice_at(geometry, axis, position), std::move(tiles));
  }
}

/// Joins the layouts of the groups along their channels, which are the last axis.
SharedLayout join_groups(std::span<const Layout> groups) {
  std::vector<const Layout*> layouts;
  for (const Layout& group : groups) {
    layouts.push_back(&group);
  }
  return share(concatenated(layouts, groups.front().shape.size() - 1));
}

Operand operand_along(const PassPlan& plan, Axis axis) {
  const Layer& layer = plan.geometry().layer;
  std::vector<Layout> layouts(layer.groups, {{layer.size.z, layer.size.*axis}, {}, {}});
  std::vector<Slice> slices;
  Count buffers = 0;  // Of the joined layout.
  for (Count group = 0; group < layer.groups; ++group) {
    for_each_slice(plan, group, axis, [&](const Piece& whole, std::vector<TileId> users) {
      Slice slice = add_operand_slice(layouts[group], whole, std::move(users), layer.data,
                                      lanes_of(layer.data));
      slice.buffers = {buffers, buffers + slice.buffers.size()};
      buffers = slice.buffers.end;
      slices.push_back(std::move(slice));
    });
  }
  return {join_groups(layouts), std::move(slices)};
}

/// A [buckets, elements] tensor, with each row on its bucket's tile in a pass.
SharedLayout by_bucket(const PassPlan& plan, Pass pass, Count elements) {
  const Geometry& geometry = plan.geometry();
  Layout layout{{geometry.buckets(), elements}, {}, {}};
  for (Count bucket = 0; bucket < geometry.buckets(); ++bucket) {
    layout.buffers.push_back({plan.tiles.at(geometry.tile_of(bucket, pass)), elements});
    layout.pieces.push_back({{{bucket, bucket + 1}, {0, elements}}, bucket, 0, {{elements}, {1}}});
  }
  return share(std::move(layout));
}

/// The shape of one group's result along the axis, with the padding of the last partitions.
Shape padded_shape(const Geometry& geometry, Axis axis) {
  const Xyz& parts = geometry.partition();
  return {parts.z * geometry.extent().z, parts.*axis * geometry.extent().*axis};
}

/// One group's partials, with a row for each partition of the axis that is summed over.
Layout partials_of_group(const PassPlan& plan, Count group, Axis axis) {
  const Geometry& geometry = plan.geometry();
  const Axis across = other_than(axis);
  const Shape padded = padded_shape(geometry, axis);
  Layout partials{{geometry.partition().*across, padded[0], padded[1]}, {}, {}};
  const Interval buckets = buckets_of_group(geometry, group);
  for (Count bucket = buckets.begin; bucket < buckets.end; ++bucket) {
    const Xyz position = geometry.position_of(bucket);
    add_partials(partials, slice_at(geometry, axis, position), position.*across,
                 plan.tile_of(bucket));
  }
  return partials;
}

/// One group's sums. Each slice is spread over the tiles that hold its partials.
Layout sums_of_group(const PassPlan& plan, Count group, Axis axis) {
  Layout sums{padded_shape(plan.geometry(), axis), {}, {}};
  for_each_slice(plan, group, axis, [&](const Piece& whole, std::vector<TileId> holders) {
    add_slice(sums, whole, std::move(holders),
              reduction::grain_of(kernels::ReduceFunction::Add, ElementType::Half));
  });
  return sums;
}

/// Places the partials and the result of a product whose channels run along the axis, and plans the
/// reduction from the one to the other.
void plan_result(PassPlan& plan, Axis axis, const Machine& machine) {
  const Layer& layer = plan.geometry().layer;
  const Xyz& parts = plan.geometry().partition();
  const Axis across = other_than(axis);
  std::vector<Layout> partials;
  std::vector<Layout> sums;
  std::vector<Layout> results;
  for (Count group = 0; group < layer.groups; ++group) {
    partials.push_back(partials_of_group(plan, group, axis));
    sums.push_back(sums_of_group(plan, group, axis));
    results.push_back(sliced(sliced(sums.back(), 0, {0, layer.size.z}), 1, {0, layer.size.*axis}));
  }
  plan.partials = join_groups(partials);
  plan.sums = join_groups(sums);
  plan.result = join_groups(results);
  if (parts.*across > 1 || layer.executed_partials() != layer.data) {
    plan.reduction = reduction::in_one_phase(
        reduction::plan_partials({plan.partials, layer.executed_partials()},
                                 {plan.sums, layer.data}, false, machine, plan.tiles),
        parts.*across > 1 ? phase::reduce : phase::cast);
  }
}

}  // namespace

Count PassPlan::compute_sets() const {
  const Layer& layer = geometry().layer;
  if (pass == Pass::GradWeights) {
    const Count casts = layer.executed_partials() != layer.data ? 1 : 0;
    return geometry().partition().z * (1 + buckets->overflow.visits()) + casts;
  }
  const LoopSteps steps = steps_after_distribution(geometry(), buckets->overflow);
  return 1 + std::ranges::count(steps, LoopStep::Compute) +
         (reduction ? reduction->compute_sets() : 0);
}

PassPlan plan_pass(Pass pass, const Buckets& buckets, const Pattern& pattern,
                   const Machine& machine, TileSet tiles) {
  PassPlan plan{pass, &buckets, &pattern, tiles};
  plan.meta_info = by_bucket(
      plan, Pass::Forward,
      plan.reads_transposed_meta_info() ? buckets.stored.gradient_words : buckets.stored.words);
  if (pass != Pass::GradInput) {
    plan.inputs = operand_along(plan, &Xyz::y);
  }
  if (pass != Pass::Forward) {
    plan.gradients = operand_along(plan, &Xyz::x);
  }
  if (pass == Pass::GradWeights) {
    plan.result = by_bucket(plan, pass, buckets.elements());
  } else {
    plan.values = by_bucket(plan, Pass::Forward, buckets.elements());
    plan_result(plan, pass == Pass::Forward ? &Xyz::x : &Xyz::y, machine);
  }
  return plan;
}

}  // namespace tilesim::compiler::sparse
