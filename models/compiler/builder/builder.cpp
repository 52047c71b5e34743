#include "models/compiler/builder/builder.hpp"

#include <algorithm>
#include <utility>

#include "models/core/parallel.hpp"

namespace tilesim::compiler {

VariableTable variables_for(const Layout& layout, ElementType type) {
  VariableTable variables;
  variables.reserve(layout.buffers.size());
  for (const Buffer& buffer : layout.buffers) {
    variables.push_back({buffer.tile, type, buffer.elements});
  }
  return variables;
}

Builder::Builder(const Machine& machine)
    : m_machine(machine), m_fabric(fabric::make_fabric(machine)) {
  run_on(machine.all_tiles());
}

TileSetId Builder::id_of(TileSet tiles) {
  std::vector<TileSet>& sets = m_program.tile_sets;
  const auto id = id_at<TileSetId>(std::ranges::find(sets, tiles) - sets.begin());
  if (index(id) == std::ssize(sets)) {
    sets.push_back(tiles);
  }
  return id;
}

ActionId Builder::id_of(const std::shared_ptr<Action>& action) {
  const auto [entry, is_new] =
      m_action_ids.try_emplace(action.get(), id_at<ActionId>(std::ssize(m_program.actions)));
  if (is_new) {
    m_program.actions.push_back(action);
  }
  return entry->second;
}

void Builder::charge_to(OwnerId owner, std::string name) {
  m_owner = owner;
  m_owner_name = std::move(name);
}

VariableList Builder::add_storage(Storage storage) {
  const auto id = id_at<StorageId>(std::ssize(m_program.storages));
  const Count size = std::ssize(*storage.variables);
  m_program.storages.push_back(std::move(storage));
  m_open_tables.emplace_back();
  return {variable_in(id, 0), size};
}

StorageId Builder::add_empty(Storage storage) {
  const auto table = std::make_shared<VariableTable>();
  storage.variables = table;
  add_storage(std::move(storage));
  m_open_tables.back() = table;
  return id_at<StorageId>(std::ssize(m_program.storages) - 1);
}

StorageId Builder::tensor_storage(std::string name) {
  return add_empty({std::move(name), {}, Purpose::Tensor, m_owner});
}

StorageId Builder::temporary_storage(std::string_view role, Purpose purpose) {
  return add_empty({m_owner_name, std::string(role), purpose, m_owner});
}

StorageId Builder::constant_storage(std::string_view role, double value) {
  const StorageId id = temporary_storage(role);
  Storage& storage = m_program.storages.back();
  storage.is_preloaded = storage.is_kept = true;
  storage.constant = value;
  return id;
}

VariableId Builder::add_variable(TileId tile, ElementType type, Count elements, StorageId storage) {
  VariableTable& table = *m_open_tables[index(storage)];
  table.push_back({tile, type, elements});
  return variable_in(storage, std::ssize(table) - 1);
}

Region Builder::extend(VariableId variable, Count elements) {
  Variable& declared = (*m_open_tables[index(storage_of(variable))])[position_in_storage(variable)];
  const Count offset = round_up(declared.elements, elements_per_vector(declared.type));
  declared.elements = checked_sum(offset, elements);
  return {variable, offset, elements};
}

std::vector<VariableId> Builder::add_variables(std::span<const Buffer> buffers, ElementType type,
                                               StorageId storage) {
  std::vector<VariableId> variables;
  variables.reserve(buffers.size());
  for (const Buffer& buffer : buffers) {
    variables.push_back(add_variable(buffer.tile, type, buffer.elements, storage));
  }
  return variables;
}

Tensor Builder::add_tensor(SharedLayout layout, ElementType type, StorageId storage) {
  std::vector<VariableId> variables = add_variables(layout->buffers, type, storage);
  return {std::move(layout), type, std::move(variables)};
}

void Builder::mark(const VariableList& variables, bool Storage::* flag) {
  for (const VariableList::Run& run : variables.runs()) {
    m_program.storages[index(storage_of(run.first))].*flag = true;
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
  Sequence statements = collect(body);
  m_program.main.push_back({Repeat{times, work_varies, std::move(statements)}});
}

void Builder::loop_over_steps(const Timetable& timetable) {
  const Sequence body = std::exchange(m_program.main, {});
  repeat(timetable.turns(), [&] {
    run_on(m_machine.all_tiles());
    charge_to(no_owner, {});
    m_program.step_sync = id_at<StatementId>(std::ssize(m_program.statements));
    barrier("step");
    m_program.main.insert(m_program.main.end(), body.begin(), body.end());
  });
  m_program.timetable = timetable;
}

void Builder::guard(Turns turns, const std::function<void()>& body) {
  Sequence statements = collect(body);
  // Every tile tests every guard in every turn, so neighbouring guards of the same turns are
  // merged.
  auto* last =
      m_program.main.empty() ? nullptr : std::get_if<Guarded>(&m_program.main.back().content);
  if (last != nullptr && last->turns == turns) {
    std::ranges::move(statements, std::back_inserter(last->body));
  } else if (!statements.empty()) {
    m_program.main.push_back({Guarded{turns, std::move(statements)}});
  }
}

FunctionId Builder::define(const std::function<void()>& body) {
  m_program.functions.push_back(collect(body));
  return id_at<FunctionId>(std::ssize(m_program.functions) - 1);
}

void Builder::call(FunctionId function, std::optional<Count> iteration) {
  m_program.main.push_back({Call{function, iteration}});
}

FunctionId Builder::define_measured(const std::function<void()>& body) {
  std::vector<Statement>& statements = m_program.statements;
  const Count first = std::ssize(statements);
  const TileSetId own_tiles = m_tiles;
  const auto leaves_own_tiles = [&](const Statement& statement) {
    return statement.tiles != own_tiles ||
           std::holds_alternative<Transfer>(m_program[statement.action].content);
  };
  const FunctionId function = define([&] {
    charge_to(no_owner, {});
    add_action("call", Activity::Sync, {FunctionEntry{}});
    body();
    if (std::ranges::any_of(std::span(statements).subspan(first), leaves_own_tiles)) {
      // The call's time depends on more than its own tiles, so it cannot be cached: drop the entry
      // marker.
      m_program.main.erase(m_program.main.begin());
      return;
    }
    m_tiles = own_tiles;
    charge_to(no_owner, {});
    add_action("call", Activity::Sync, {FunctionReturn{}});
    m_program.actions[index(statements[first].action)]->content =
        FunctionEntry{std::ssize(statements) - first};
  });
  m_measured_statements[function] = {first, std::ssize(statements)};
  return function;
}

void Builder::call_measured(FunctionId function, const std::map<OwnerId, OwnerId>& owners) {
  std::vector<Statement>& statements = m_program.statements;
  const Interval originals = m_measured_statements.at(function);
  m_program.main.push_back({Call{function, {}, std::ssize(statements) - originals.begin}});
  for (Count i = originals.begin; i < originals.end; ++i) {
    Statement mirror = statements[i];
    mirror.owner = mirror.owner == no_owner ? no_owner : owners.at(mirror.owner);
    mirror.is_call_site_copy = true;
    statements.push_back(std::move(mirror));
  }
}

Program Builder::finish() && {
  for_each_in_parallel(std::ssize(m_own_actions), [&](Count i) {
    Action& action = *m_own_actions[i];
    if (auto* exchange = std::get_if<Exchange>(&action.content)) {
      m_fabric->order(*exchange);
    }
    action.code = code_size_of(action);
  });
  for (const std::shared_ptr<VariableTable>& table : m_open_tables) {
    if (table) {
      table->shrink_to_fit();
    }
  }
  return std::move(m_program);
}

void Builder::add_action(std::string phase, Activity activity, Action action) {
  action.storages = storages_named_by(action);
  const auto shared = std::make_shared<Action>(std::move(action));
  m_own_actions.push_back(shared.get());
  m_program.main.push_back({id_at<StatementId>(std::ssize(m_program.statements))});
  m_program.statements.push_back({m_tiles, m_owner, std::move(phase), activity, id_of(shared)});
}

Sequence Builder::collect(const std::function<void()>& body) {
  Sequence enclosing = std::exchange(m_program.main, {});
  body();
  return std::exchange(m_program.main, std::move(enclosing));
}

}  // namespace tilesim::compiler
