#include "models/program/program.hpp"

#include <algorithm>

namespace tilesim {
namespace {

/// Marks the actions that run inside a loop or a call whose work varies.
void mark_varying(const Program& program, const Sequence& sequence, bool varies,
                  std::vector<bool>& by_action) {
  for (const Node& node : sequence) {
    if (const auto* statement = std::get_if<StatementId>(&node.content)) {
      const Count action = index(program[*statement].action);
      by_action[action] = by_action[action] || varies;
    } else if (const auto* call = std::get_if<Call>(&node.content)) {
      mark_varying(program, program[call->function], varies || call->iteration, by_action);
    } else if (const auto* loop = std::get_if<Repeat>(&node.content)) {
      mark_varying(program, loop->body, varies || loop->work_varies, by_action);
    } else {
      mark_varying(program, std::get<Guarded>(node.content).body, varies, by_action);
    }
  }
}

/// A few storages, each of which is added very many times.
class StorageSet {
 public:
  void add(StorageId storage) {
    if (index(storage) >= std::ssize(m_is_member) || m_is_member[index(storage)] == 0) {
      add_new(storage);
    }
  }
  std::vector<StorageId> list() && { return std::move(m_members); }

 private:
  [[gnu::noinline]] void add_new(StorageId storage) {
    m_is_member.resize(std::max(std::ssize(m_is_member), index(storage) + 1));
    m_is_member[index(storage)] = 1;
    m_members.push_back(storage);
  }

  std::vector<std::uint8_t> m_is_member;
  std::vector<StorageId> m_members;
};

}  // namespace

std::span<const Launch> Compute::on(TileId tile) const {
  return std::ranges::equal_range(launches, tile, {}, &Launch::tile);
}

std::vector<StorageId> storages_named_by(const Action& action) {
  StorageSet storages;
  const auto add = [&](VariableId variable) { storages.add(storage_of(variable)); };
  if (const auto* exchange = std::get_if<Exchange>(&action.content)) {
    exchange->for_each_variable(add);
  } else {
    for_each_access(action, [&](TileId, const Region& region, Access) { add(region.variable); });
  }
  return std::move(storages).list();
}

std::vector<StorageId> Program::storages_of(const Statement& statement) const {
  const std::vector<StorageId>& named = (*this)[statement.action].storages;
  if (!statement.binding) {
    return named;
  }
  std::vector<StorageId> actual;
  for (const StorageId storage : named) {
    for (const VariableList::Run& run : statement.binding->by_storage[index(storage)].runs()) {
      actual.push_back(storage_of(run.first));
    }
  }
  return actual;
}

void release_code(Program& program) {
  // Vertices whose work varies are asked for it again in each iteration.
  std::vector<bool> varies(program.actions.size());
  mark_varying(program, program.main, false, varies);
  for (std::size_t i = 0; i < program.actions.size(); ++i) {
    auto& content = program.actions[i]->content;
    if (std::holds_alternative<Exchange>(content)) {
      content = Exchange{};
    } else if (std::holds_alternative<Compute>(content) && !varies[i]) {
      content = Compute{};
    }
  }
}

}  // namespace tilesim
