#include "models/compiler/builder/builder.hpp"

#include <algorithm>
#include <utility>

#include "models/core/parallel.hpp"
#include "models/fabric/order.hpp"

namespace tilesim {

Builder::Builder(const Machine& machine) : m_machine(machine) {
  run_on(machine.all_tiles());
}

void Builder::run_on(TileSet tiles) {
  std::vector<TileSet>& sets = m_program.tile_sets;
  m_tiles = id_at<TileSetId>(std::ranges::find(sets, tiles) - sets.begin());
  if (index(m_tiles) == std::ssize(sets)) {
    sets.push_back(tiles);
  }
}

void Builder::charge_to(OwnerId owner, std::string name) {
  m_owner = owner;
  m_owner_name = std::move(name);
}

LabelId Builder::tensor_label(std::string name) {
  m_program.labels.push_back({std::move(name), {}, Purpose::Tensor, m_owner});
  return id_at<LabelId>(std::ssize(m_program.labels) - 1);
}

LabelId Builder::temporary_label(std::string_view role, Purpose purpose) {
  m_program.labels.push_back({m_owner_name, std::string(role), purpose, m_owner});
  return id_at<LabelId>(std::ssize(m_program.labels) - 1);
}

VariableId Builder::add_variable(TileId tile, ElementType type, Count elements, LabelId label) {
  m_program.variables.push_back({tile, label, elements, type});
  return id_at<VariableId>(std::ssize(m_program.variables) - 1);
}

VariableId Builder::add_constant(TileId tile, ElementType type, Count elements, double value,
                                 LabelId label) {
  const VariableId id = add_variable(tile, type, elements, label);
  m_program.variables.back().preloaded = true;
  m_program.variables.back().kept = true;
  m_program.constants.push_back({id, value});
  return id;
}

Region Builder::extend(VariableId variable, Count elements) {
  Variable& declared = m_program.variables[index(variable)];
  const Count offset = round_up(declared.elements, elements_per_vector(declared.type));
  declared.elements = checked_sum(offset, elements);
  return {variable, offset, elements};
}

Tensor Builder::add_tensor(SharedLayout layout, ElementType type, LabelId label) {
  Tensor tensor{std::move(layout), type, {}};
  tensor.variables.reserve(tensor.layout->buffers.size());
  for (const Buffer& buffer : tensor.layout->buffers) {
    tensor.variables.push_back(add_variable(buffer.tile, type, buffer.elements, label));
  }
  return tensor;
}

void Builder::mark_preloaded(const Tensor& tensor) {
  for (const VariableId id : tensor.variables) {
    m_program.variables[index(id)].preloaded = true;
  }
}

/// A view may leave some buffers unused.
void Builder::mark_kept(const Tensor& tensor) {
  for (const Piece& piece : tensor.layout->pieces) {
    m_program.variables[index(tensor.variables[piece.buffer])].kept = true;
  }
}

void Builder::mark_carried(const Tensor& tensor) {
  for (const Piece& piece : tensor.layout->pieces) {
    m_program.variables[index(tensor.variables[piece.buffer])].carried = true;
  }
}

void Builder::compute(std::string phase, std::vector<Launch> launches, Activity activity) {
  if (launches.empty()) {
    return;
  }
  if (!std::ranges::is_sorted(launches, {}, &Launch::tile)) {
    std::ranges::stable_sort(launches, {}, &Launch::tile);
  }
  add_action(std::move(phase), activity, {Compute{std::move(launches)}});
}

void Builder::exchange(std::string phase, Exchange exchange, Activity activity) {
  if (exchange.messages().empty()) {
    return;
  }
  add_action(std::move(phase), activity, {std::move(exchange)});
}

void Builder::transfer(std::string phase, Transfer transfer) {
  if (!transfer.movements.empty()) {
    add_action(std::move(phase), Activity::Exchange, {std::move(transfer)});
  }
}

void Builder::barrier(std::string phase) {
  add_action(std::move(phase), Activity::Sync, {Barrier{}});
}

void Builder::repeat(Count times, const std::function<void()>& body, bool work_varies) {
  Sequence steps = collect(body);
  m_program.main.push_back({Repeat{times, work_varies, std::move(steps)}});
}

void Builder::loop_over_steps(Count steps, Count lag) {
  const Sequence body = std::exchange(m_program.main, {});
  repeat(steps + lag, [&] {
    run_on(m_machine.all_tiles());
    charge_to(no_owner, {});
    m_program.step_sync = id_at<StepId>(std::ssize(m_program.steps));
    barrier("step");
    m_program.main.insert(m_program.main.end(), body.begin(), body.end());
  });
  m_program.steady_turns = {lag, steps};
}

void Builder::guard(Interval turns, const std::function<void()>& body) {
  if (Sequence steps = collect(body); !steps.empty()) {
    m_program.main.push_back({Guarded{turns, std::move(steps)}});
  }
}

FunctionId Builder::define(const std::function<void()>& body) {
  m_program.functions.push_back(collect(body));
  return id_at<FunctionId>(std::ssize(m_program.functions) - 1);
}

void Builder::call(FunctionId function, std::optional<Count> iteration) {
  m_program.main.push_back({Call{function, iteration}});
}

Program Builder::finish() && {
  for_each_in_parallel(std::ssize(m_program.actions), [&](Count i) {
    if (auto* exchange = std::get_if<Exchange>(&m_program.actions[i].content)) {
      order_messages(*exchange, m_machine);
    }
  });
  return std::move(m_program);
}

void Builder::add_action(std::string phase, Activity activity, Action action) {
  const auto id = id_at<ActionId>(std::ssize(m_program.actions));
  m_last_named_by.resize(m_program.variables.size(), ActionId{-1});
  std::vector<VariableId> variables;
  for_each_access(action, [&](TileId, const Region& region, Access) {
    if (std::exchange(m_last_named_by[index(region.variable)], id) != id) {
      variables.push_back(region.variable);
    }
  });
  std::ranges::sort(variables);
  action.variables = variables;
  m_program.actions.push_back(std::move(action));
  add_step({m_tiles, m_owner, std::move(phase), activity, id, std::move(variables)});
}

void Builder::add_step(Step step) {
  m_program.main.push_back({id_at<StepId>(std::ssize(m_program.steps))});
  m_program.steps.push_back(std::move(step));
}

Sequence Builder::collect(const std::function<void()>& body) {
  Sequence enclosing = std::exchange(m_program.main, {});
  body();
  return std::exchange(m_program.main, std::move(enclosing));
}

}  // namespace tilesim
