// Shared code has fixed addresses on the tiles. So a function has its own tensors for its arguments
// and results, and each call copies into and out of them.
#include "models/compiler/layout/lay_out.hpp"

namespace tilesim::compiler {
namespace {

constexpr const char* call_phase = "call";

/// Whether a function's result needs a new layout. It may repeat elements, so no other tensor can
/// take its own.
bool result_needs_relayout(const ModuleContext& shared, const Op& call, Count position) {
  const Graph& body = shared.module.functions[call.callee].graph;
  return body[body.outputs[position].value].needs_relayout;
}

/// For each unit of a function, whether its inputs' layouts may follow those of the parameters that
/// the previous call feeds. Such a unit is laid out again if these parameters change their layouts.
std::vector<bool> provisional_units(const Function& function) {
  std::vector<bool> may_change(function.graph.values.size());
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    may_change[index(function.parameters[i])] = function.previous_results[i].has_value();
  }
  std::vector<bool> units;
  for (const Unit& unit : function.order) {
    const Op& op = function.graph[unit.front()];
    units.push_back(
        std::ranges::any_of(op.inputs, [&](ValueId input) { return may_change[index(input)]; }));
    for (const ValueId result : op.results) {
      may_change[index(result)] = units.back() && !PlanCache::chooses_layouts(op);
    }
  }
  return units;
}

/// Lays out a function's body. A parameter without a layout takes what its first reader prefers.
LaidOutFunction lay_out_body(ModuleContext& shared, Count callee,
                             std::span<const SharedLayout> layouts,
                             std::span<const OwnerId> owners) {
  const Function& function = shared.module.functions[callee];
  LayoutContext context(shared, function);
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    if (layouts[i]) {
      context.allocate(function.parameters[i], layouts[i]);
    }
  }
  LaidOutFunction body{{}, {}, {}, {owners.begin(), owners.end()}};
  const std::vector<bool> is_provisional = provisional_units(function);
  for (const Unit& unit : function.order) {
    context.is_provisional = is_provisional[body.tasks.size()];
    context.charge_to(owners[body.tasks.size()], function.graph[unit.front()].full_name());
    body.tasks.push_back(lay_out_op(context, unit).front());
  }
  for (const ValueId parameter : function.parameters) {
    body.parameters.push_back(context.find(parameter));
    if (body.parameters.back()) {
      shared.planned.tensors[index(*body.parameters.back())].storage->role = "argument";
    }
  }
  for (const Output& result : function.graph.outputs) {
    body.results.push_back(context.allocate(result.value));
  }
  shared.planned.functions[callee] = std::move(context.instructions);
  return body;
}

/// Lays out a function. Its parameters take the layouts of the first call's arguments. But a
/// parameter that is fed by the previous call takes the layout of that result, so that all later
/// calls copy it within the tiles.
LaidOutFunction lay_out_function(LayoutContext& caller, const Op& call,
                                 std::span<const OwnerId> owners) {
  ModuleContext& shared = caller.shared;
  std::vector<SharedLayout> layouts;
  for (const ValueId argument : call.inputs) {
    const bool is_spread_anew = caller.graph[argument].needs_relayout;
    layouts.push_back(is_spread_anew ? nullptr
                                     : shared.without_padding(caller.fixed_layout(argument)));
  }
  const std::size_t tensors_before = shared.planned.tensors.size();
  LaidOutFunction trial = lay_out_body(shared, call.callee, layouts, owners);
  const std::vector<std::optional<Count>>& previous_results =
      shared.module.functions[call.callee].previous_results;
  bool is_settled = true;
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    if (previous_results[i] && trial.parameters[i] &&
        !result_needs_relayout(shared, call, *previous_results[i])) {
      layouts[i] = shared.without_padding(caller.layout_of(trial.results[*previous_results[i]]));
      is_settled = is_settled && layouts[i] == caller.layout_of(*trial.parameters[i]);
    }
  }
  if (is_settled) {
    return trial;
  }
  shared.planned.tensors.resize(tensors_before);
  return lay_out_body(shared, call.callee, layouts, owners);
}

/// Adds the copies of a call. Those between equal layouts share one compute set, and the others are
/// rearrangements.
void add_copies(LayoutContext& context, const Op& call,
                std::span<const std::pair<TensorId, TensorId>> pairs, Estimate& estimate) {
  const ExchangePrices& prices = context.shared.prices;
  CopyOnTiles local{{}, call_phase};
  Bytes local_bytes;
  for (const auto& [from, to] : pairs) {
    const PlannedTensor& target = context.shared.planned[to];
    if (context.layout_of(from) == target.layout) {
      local.from_and_to.emplace_back(from, to);
      local_bytes += bytes_of(target.type, most_on_a_tile(*target.layout));
    } else {
      prices.add_rearrangement(estimate, call_phase, *context.layout_of(from), *target.layout,
                               target.type);
      context.emit_for(call, Rearrange{from, to, call_phase});
    }
  }
  if (!local.from_and_to.empty()) {
    const TilePrices tile(context.shared.machine.tile);
    estimate.cycles.add(call_phase, Activity::Rearranging, tile.plain_copy(local_bytes));
    context.emit_for(call, std::move(local));
  }
}

void copy_in(LayoutContext& context, const Op& call, const LaidOutFunction& body,
             Estimate& estimate) {
  std::vector<std::pair<TensorId, TensorId>> pairs;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    if (const std::optional<TensorId> parameter = body.parameters[i]) {
      pairs.emplace_back(
          context.allocate(call.inputs[i], SharedLayout(context.layout_of(*parameter))),
          *parameter);
    }
  }
  add_copies(context, call, pairs, estimate);
}

void copy_out(LayoutContext& context, const Op& call, const LaidOutFunction& body,
              Estimate& estimate) {
  std::vector<std::pair<TensorId, TensorId>> pairs;
  for (std::size_t i = 0; i < call.results.size(); ++i) {
    if (const std::optional<TensorId> state = context.state_replaced_by(call.results[i])) {
      context.assign(call.results[i], *state);
      pairs.emplace_back(body.results[i], *state);
    } else if (context.uses.is_needed(call.results[i])) {
      const SharedLayout layout =
          result_needs_relayout(context.shared, call, static_cast<Count>(i))
              ? context.preferred_layout(call.results[i])
              : context.shared.without_padding(context.layout_of(body.results[i]));
      pairs.emplace_back(body.results[i], context.allocate(call.results[i], layout));
    }
  }
  add_copies(context, call, pairs, estimate);
}

}  // namespace

Tasks lay_out_call(LayoutContext& context, const Op& call, std::span<const OwnerId> owners) {
  ModuleContext& shared = context.shared;
  if (!shared.functions.contains(call.callee)) {
    shared.functions.emplace(call.callee, lay_out_function(context, call, owners));
    for (const Instruction& instruction : shared.planned.functions.at(call.callee)) {
      shared.preview(instruction, shared.planned);
    }
  }
  const LaidOutFunction& body = shared.functions.at(call.callee);
  Tasks tasks = body.tasks;
  CallFunction instruction{call.callee, {}};
  std::vector<std::size_t> working;  // The ops that are not views, and so appear in a report.
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    instruction.owners.emplace(body.owners[i], owners[i]);
    if (!shared.module.functions[call.callee].graph.ops[i].is_view) {
      working.push_back(i);
    }
  }
  context.charge_to(owners[working.front()], call.name);
  copy_in(context, call, body, tasks[working.front()].estimate);
  context.emit_for(call, std::move(instruction));
  context.charge_to(owners[working.back()], call.name);
  context.uses.after(call);
  copy_out(context, call, body, tasks[working.back()].estimate);
  return tasks;
}

}  // namespace tilesim::compiler
