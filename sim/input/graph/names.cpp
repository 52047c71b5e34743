#include "sim/input/graph/names.hpp"

#include <fmt/core.h>

namespace tilesim::input {

void Names::add(const std::string& name, const Entry& entry) {
  if (name.empty()) {
    throw InputError(entry.origin, "a name is empty", "give each tensor and op a name");
  }
  if (const auto [first, is_new] = m_entries.try_emplace(name, entry); !is_new) {
    throw InputError(
        entry.origin,
        fmt::format("the name '{}' is already used at {}", name, first->second.origin.text()),
        "give each tensor and op its own");
  }
}

void Names::add(const std::string& name, const Origin& origin,
                std::optional<compiler::ValueId> value, std::optional<compiler::OpId> op) {
  add(name, {origin, value, op});
}

void Names::add_alias(const std::string& name, const Alias& alias) {
  add(name, {.origin = alias.origin, .target = &alias.target});
}

void Names::refuse_unknown(const Scoped& name) const {
  const std::string& prefix = name.scope.prefix;
  Words in_scope;
  for (auto entry = m_entries.lower_bound(prefix);
       entry != m_entries.end() && entry->first.starts_with(prefix); ++entry) {
    in_scope.push_back(std::string_view(entry->first).substr(prefix.size()));
  }
  name.field.refuse(fmt::format("no tensor or op is named '{}'", name.field.text()),
                    suggestion(name.field.text(), in_scope));
}

const Names::Entry& Names::find(const Scoped& name) const {
  const Scoped* current = &name;
  for (std::size_t hops = 0; hops <= m_entries.size(); ++hops) {
    const auto found = m_entries.find(current->scope.prefix + current->field.text());
    if (found == m_entries.end()) {
      refuse_unknown(*current);
    }
    if (found->second.target == nullptr) {
      return found->second;
    }
    current = found->second.target;
  }
  name.field.refuse(fmt::format("'{}' stands for itself, through a call", name.field.text()),
                    "give the call an input other than its own result");
}

compiler::ValueId Names::value(const Scoped& name) const {
  const std::optional<compiler::ValueId> value = find(name).value;
  if (!value) {
    name.field.refuse(fmt::format("op '{}' has no result", name.field.text()), "leave it out here");
  }
  return *value;
}

compiler::OpId Names::op(const Scoped& name) const {
  const std::optional<compiler::OpId> op = find(name).op;
  if (!op) {
    name.field.refuse(fmt::format("'{}' is a tensor, not an op", name.field.text()), "name an op");
  }
  return *op;
}

}  // namespace tilesim::input
