#include "models/compiler/layout/lay_out.hpp"
#include "models/compiler/planners/views/append.hpp"
#include "models/tensor/regroup.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

std::vector<PlanRequest> members_of(LayoutContext& context, const Unit& unit) {
  std::vector<PlanRequest> members;
  for (const OpId id : unit) {
    const Op& op = context.graph[id];
    PlanRequest& member = members.emplace_back();
    member.operation = op.operation.get();
    member.values = op.inputs;
    for (const ValueId input : op.inputs) {
      member.inputs.push_back(context.layout_for_planning(op, input));
      member.is_last_use.push_back(context.uses.may_overwrite(id, input));
    }
  }
  return members;
}

/// The plan of a unit. An append to a cache has a special plan: a plain concat would leave the
/// cache linear, and its reader would rearrange all of it in each step.
std::shared_ptr<const OpPlan> plan_of_unit(LayoutContext& context, const Unit& unit) {
  const Op& first = context.graph[unit.front()];
  const std::vector<PlanRequest> members = members_of(context, unit);
  const auto is_unplaced = [&](ValueId cache) {
    return !context.fixed_layout(cache) && !context.graph[cache].is_carried &&
           std::ranges::count(first.inputs, cache) == 1;
  };
  if (is_append(first.operation) && is_unplaced(first.inputs.front())) {
    if (const SharedLayout whole = context.preferred_layout(first.results.front())) {
      return context.shared.cache.append(members.front(), whole);
    }
  }
  return context.shared.cache.plan(first, members);
}

/// Sends an operand from its current layout straight to all the tiles that read it. The plan's
/// estimate includes that exchange already.
TensorId send_straight(LayoutContext& context, const Op& op, TensorId operand,
                       const SharedLayout& gathered) {
  const TensorId copy = context.add_temporary(op.context.chip, gathered, context[operand].type,
                                              "gathered operand", Purpose::ExchangeBuffer);
  context.emit_for(op, Rearrange{operand, copy, "exchange"});
  return copy;
}

/// An input in the layout that a plan wants. It is a copy if the input has another layout, or if
/// the plan would overwrite a value that is needed again.
TensorId input_as_wanted(LayoutContext& context, OpId id, ValueId input,
                         const InputRequirement& wanted, CostModel model, Estimate& estimate) {
  const Op& op = context.graph[id];
  const std::optional<TensorId> known = context.find(input);
  const TensorId tensor =
      known ? *known : context.allocate(input, context.shared.cache.preferred_layout(wanted));
  const SharedLayout layout = context.layout_of(tensor);
  if ((wanted.sufficient_axis && wanted.sufficient_axis == fastest_axis(*layout)) ||
      (layout == wanted.layout && (!wanted.overwritten || context.uses.may_overwrite(id, input)))) {
    return tensor;
  }
  const ElementType type = context.graph[input].type.element;
  if (wanted.gathered_layout) {
    // Data that must be unpacked are better unpacked once, before they are multicast.
    const SharedLayout gathered = wanted.gathered_layout();
    if (context.shared.prices.fabric().sends_runs_of(
            bytes_of(type, common_run(*layout, *gathered)))) {
      return send_straight(context, op, tensor, context.shared.cache.canonical(gathered));
    }
  }
  const std::string phase(wanted.phase);
  estimate.cycles.mention(phase);
  if (wanted.priced || repeats_elements(*layout)) {
    context.shared.prices.add_rearrangement(estimate, phase, *layout, *wanted.layout, type, model);
  }
  const Count chip = op.context.chip;
  const TensorId copy = wanted.overwritten
                            ? context.add_tensor({wanted.layout, type, chip, Storage{op.name}})
                            : context.add_temporary(chip, wanted.layout, type, "rearranged input",
                                                    Purpose::Temporary);
  context.emit_for(op, Rearrange{tensor, copy, phase, wanted.padded});
  return copy;
}

void add_results(LayoutContext& context, const Op& op, const OpLayouts& terms,
                 RunPlan::Operands& operands) {
  for (std::size_t i = 0; i < op.results.size(); ++i) {
    PlannedTensor result{terms.results[i], context.graph[op.results[i]].type.element,
                         op.context.chip};
    if (i == 0 && terms.in_place_of) {
      const TensorId input = operands.inputs[*terms.in_place_of].value();
      result.overwrites = context.shared.planned[input].overwrites.value_or(input);
    }
    operands.results.push_back(context.add_tensor(std::move(result)));
    context.assign(op.results[i], operands.results.back());
  }
}

}  // namespace

Tasks lay_out_op(LayoutContext& context, const Unit& unit) {
  const Op& first = context.graph[unit.front()];
  RunPlan run{plan_of_unit(context, unit), {}};
  const OpPlan& plan = *run.plan;
  Estimate estimate;
  for (std::size_t i = 0; i < unit.size(); ++i) {
    const Op& op = context.graph[unit[i]];
    RunPlan::Operands& operands = run.members.emplace_back(RunPlan::Operands{op.full_name(), {}});
    for (std::size_t input = 0; input < op.inputs.size(); ++input) {
      const InputRequirement& wanted = plan.members[i].inputs[input];
      operands.inputs.emplace_back();
      if (wanted.layout) {
        operands.inputs.back() =
            input_as_wanted(context, unit[i], op.inputs[input], wanted, plan.cost_model, estimate);
      }
    }
  }
  estimate.cycles.add(plan.estimate.cycles);
  estimate.temp_bytes = std::max(estimate.temp_bytes, plan.estimate.temp_bytes);
  Tasks tasks;
  for (std::size_t i = 0; i < unit.size(); ++i) {
    add_results(context, context.graph[unit[i]], plan.members[i], run.members[i]);
    context.uses.after(context.graph[unit[i]]);
    tasks.push_back({.compute_sets = plan.compute_sets,
                     .estimate = estimate,
                     .facts = plan.members[i].facts,
                     .has_pinned_partition = plan.has_pinned_partition,
                     .shrinkable_bytes = plan.shrinkable_bytes,
                     .remedies = plan.remedies,
                     .notes = plan.notes,
                     .share = {0, plan.members[i].weight}});
  }
  for (const auto& [chip, part] : plan.by_chip) {
    context.emit(chip, context.tiles_of(TileGroup::Compute), context.turns_of(first.lag),
                 RunPlan{part, {}});
  }
  context.emit_for(first, std::move(run));
  return tasks;
}

}  // namespace tilesim::compiler
