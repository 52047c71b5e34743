#include "models/compiler/layout/lay_out.hpp"
#include "models/compiler/layout/transfer_batch.hpp"

namespace tilesim::compiler {
namespace {

/// The slot from which a part of some state has been loaded, if it has.
std::optional<Count> slot_of_state(const PlanSummary& summary, Count tensor, const Box& part) {
  for (Count slot = 0; slot < std::ssize(summary.slots); ++slot) {
    const Descriptor& load = summary.slots[slot];
    if (load.direction == Direction::Out || load.portion.tensor != tensor ||
        !intersects(load.portion.box, part)) {
      continue;
    }
    ensure(load.portion.box == part, "state is loaded and stored in different parts");
    return slot;
  }
  return std::nullopt;
}

/// Gives a descriptor its slots of remote memory: one, or one for each request in flight.
Movement remote_movement(ModuleContext& shared, const Descriptor& descriptor) {
  const Workload& workload = shared.workload;
  std::vector<Descriptor>& slots = shared.summary.slots;
  Movement movement{descriptor.direction, Medium::Remote, {}, std::ssize(slots)};
  if (descriptor.direction == Direction::In) {
    movement.slots = workload.schedule.copies_of(descriptor.portion.tensor);
    // Each pass of a training step loads a trained weight from the one place where it is stored.
    const Portion& part = descriptor.portion;
    if (workload.sources[part.tensor].traits.role == SourceRole::TrainedWeight) {
      if (const std::optional<Count> slot = slot_of_state(shared.summary, part.tensor, part.box)) {
        movement.resource = *slot;
        return movement;
      }
    }
    slots.insert(slots.end(), static_cast<std::size_t>(movement.slots), descriptor);
    return movement;
  }
  slots.push_back(descriptor);
  if (!descriptor.state) {
    return movement;
  }
  if (const std::optional<Count> loaded =
          slot_of_state(shared.summary, *descriptor.state, descriptor.portion.box)) {
    movement.resource = *loaded;
    movement.slots = workload.schedule.copies_of(*descriptor.state);
    slots.back().shared_slot = *loaded + (workload.run.steps - 1) % movement.slots;
  }
  return movement;
}

/// Gives a descriptor a stream of its own.
Movement host_movement(ModuleContext& shared, const Descriptor& descriptor) {
  PlanSummary& summary = shared.summary;
  const RunSettings& run = shared.workload.run;
  // The host rearranges an output, so an output has one buffer whatever the run's prefetch depth
  // is.
  const Count depth =
      descriptor.direction == Direction::Out
          ? 1
          : shared.workload.sources[descriptor.portion.tensor].prefetch_depth.value_or(
                run.prefetch_depth);
  summary.streams.push_back(
      {descriptor.direction, descriptor.is_uniform, run.micro_batches(), depth});
  summary.streamed.push_back(descriptor);
  return {descriptor.direction, Medium::Host, {}, std::ssize(summary.streams) - 1};
}

/// The tensor that a store sends.
TensorId source_of_store(LayoutContext& context, TransferBatch& batch, const Op& op, Count i) {
  const Descriptor& descriptor = op.transfers[i];
  const TensorId data = context.allocate(op.inputs[op.transfers.first_input(i)]);
  return batch.packed(descriptor.place, descriptor.lag, data, Purpose::HostBuffer);
}

/// The tensor that a load lands in. That is the load's result where possible, and otherwise a
/// staging tensor. Remote memory holds a tensor in the tiles' layout, but a host stream is
/// row-major.
TensorId target_of_load(LayoutContext& context, TransferBatch& batch, const Op& op, Count i) {
  const Descriptor& descriptor = op.transfers[i];
  const Count output = op.transfers.first_output(i);
  const ValueId id = op.results[output];
  const auto add_staging = [&] {
    return batch.add_staging(descriptor.place.chip, context.linear_layout_of(id),
                             context.graph[id].type.element, Purpose::HostBuffer);
  };
  if (const std::optional<Count> target = op.transfers.aliased_input(output)) {
    context.assign(id, context.allocate(op.inputs[*target]));
  } else if (descriptor.place.tiles == TileGroup::Io) {
    context.assign(id, add_staging());
  } else {
    const SharedLayout preferred =
        context.mapped_layout(id) ? nullptr : context.preferred_layout(id);
    context.allocate(id, preferred);
    if (descriptor.medium == Medium::Host && preferred &&
        preferred != context.linear_layout_of(id)) {
      return add_staging();
    }
  }
  return context.allocate(id);
}

void copy_from_staging(LayoutContext& context, TransferBatch& batch, const Op& op, Count i,
                       TensorId landed) {
  const Descriptor& descriptor = op.transfers[i];
  if (descriptor.direction == Direction::Out) {
    return;
  }
  if (const TensorId result = context.allocate(op.results[op.transfers.first_output(i)]);
      result != landed) {
    batch.copy(context.tiles_of(descriptor.place.tiles), descriptor.lag, landed, result);
  }
}

}  // namespace

Tasks lay_out_transfers(LayoutContext& context, const Op& op) {
  TransferBatch batch(context);
  PlannedTask task;
  for (const Interval segment : op.transfers.segments()) {
    std::vector<TensorId> moved;
    for (Count i = segment.begin; i < segment.end; ++i) {
      const Descriptor& descriptor = op.transfers[i];
      const auto tensor_for =
          descriptor.direction == Direction::In ? target_of_load : source_of_store;
      moved.push_back(tensor_for(context, batch, op, i));
      const auto movement_for =
          descriptor.medium == Medium::Remote ? remote_movement : host_movement;
      const Movement movement = movement_for(context.shared, descriptor);
      task.bytes += batch.add(descriptor.place, descriptor.lag, movement, moved.back());
    }
    batch.emit();
    for (Count i = segment.begin; i < segment.end; ++i) {
      copy_from_staging(context, batch, op, i, moved[i - segment.begin]);
    }
  }
  context.uses.after(op);
  task.estimate = batch.estimate();
  return {task};
}

}  // namespace tilesim::compiler
