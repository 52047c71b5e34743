#include "models/compiler/planners/sparse/plan.hpp"

#include "models/compiler/planners/sparse/cost.hpp"
#include "models/compiler/planners/sparse/itinerary.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::sparse {
namespace {

/// x or y.
using Axis = Count Xyz::*;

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

/// Visits each slice, with the tiles that have it.
template <class Visit>
void for_each_slice(const PassPlan& plan, Axis axis, const Visit& visit) {
  const Geometry& geometry = plan.geometry();
  const Axis across = other_than(axis);
  for (Count bucket = 0; bucket < geometry.buckets(); ++bucket) {
    Xyz position = geometry.position_of(bucket);
    if (position.*across > 0) {
      continue;
    }
    std::vector<TileId> tiles;
    for (; position.*across < geometry.partition().*across; ++(position.*across)) {
      tiles.push_back(plan.tiles.at(geometry.tile_of(position, plan.pass)));
    }
    visit(slice_at(geometry, axis, position), std::move(tiles));
  }
}

Operand operand_along(const PassPlan& plan, Axis axis) {
  const Layer& layer = plan.geometry().layer;
  Layout layout{{layer.size.z, layer.size.*axis}, {}, {}};
  std::vector<Slice> slices;
  for_each_slice(plan, axis, [&](const Piece& whole, std::vector<TileId> users) {
    slices.push_back(
        add_operand_slice(layout, whole, std::move(users), layer.data, lanes_of(layer.data)));
  });
  return {share(std::move(layout)), std::move(slices)};
}

/// A [buckets, elements] tensor, with each row on its bucket's tile in a pass.
SharedLayout by_bucket(const PassPlan& plan, Pass pass, Count elements) {
  const Geometry& geometry = plan.geometry();
  Layout layout{{geometry.buckets(), elements}, {}, {}};
  for (Count bucket = 0; bucket < geometry.buckets(); ++bucket) {
    layout.buffers.push_back(
        {plan.tiles.at(geometry.tile_of(geometry.position_of(bucket), pass)), elements});
    layout.pieces.push_back({{{bucket, bucket + 1}, {0, elements}}, bucket, 0, {{elements}, {1}}});
  }
  return share(std::move(layout));
}

/// The partials of a product whose result runs along the axis, and their sums.
void plan_result(PassPlan& plan, Axis axis, const Machine& machine) {
  const Geometry& geometry = plan.geometry();
  const Layer& layer = geometry.layer;
  const Axis across = other_than(axis);
  const Xyz& parts = geometry.partition();
  const Shape padded{parts.z * geometry.extent().z, parts.*axis * geometry.extent().*axis};

  Layout partials{{parts.*across, padded[0], padded[1]}, {}, {}};
  for (Count bucket = 0; bucket < geometry.buckets(); ++bucket) {
    const Xyz position = geometry.position_of(bucket);
    add_partials(partials, slice_at(geometry, axis, position), position.*across,
                 plan.tile_of(bucket));
  }
  Layout sums{padded, {}, {}};
  for_each_slice(plan, axis, [&](const Piece& whole, std::vector<TileId> holders) {
    add_slice(sums, whole, std::move(holders),
              reduction::grain_of(ReduceFunction::Add, ElementType::Half));
  });
  plan.result = share(sliced(sliced(sums, 0, {0, layer.size.z}), 1, {0, layer.size.*axis}));
  plan.partials = share(std::move(partials));
  plan.sums = share(std::move(sums));
  if (parts.*across > 1 || layer.executed_partials() != layer.data) {
    plan.reduction = reduction::in_one_phase(
        reduction::plan_partials({plan.partials, layer.executed_partials()},
                                 {plan.sums, layer.data}, false, machine, plan.tiles),
        parts.*across > 1 ? phase::reduce : phase::cast);
  }
}

}  // namespace

Count PassPlan::compute_sets() const {
  const Xyz& parts = geometry().partition();
  const Count abroad = std::ssize(offsets_of(visits_abroad(parts, buckets->overflow, true)));
  if (pass == Pass::GradWeights) {
    return parts.z + abroad +
           (geometry().layer.executed_partials() != geometry().layer.data ? 1 : 0);
  }
  return 1 + abroad + (reduction ? reduction->compute_sets() : 0);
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

}  // namespace tilesim::sparse
