#pragma once

#include "models/compiler/ir/graph.hpp"
#include "sim/input/graph/declarations.hpp"

namespace tilesim::input {

/// The symbol table of a workload: the value or op that each name stands for.
class Names {
 public:
  /// Each throws an InputError for a name that is empty or taken.
  void add(const std::string& name, const Origin& origin, std::optional<compiler::ValueId> value,
           std::optional<compiler::OpId> op);
  void add_alias(const std::string& name, const Alias& alias);

  /// These look a name up through any aliases. They refuse a name that has no value, or is not an
  /// op.
  compiler::ValueId value(const Scoped& name) const;
  compiler::OpId op(const Scoped& name) const;
  bool has_value(const Scoped& name) const { return find(name).value.has_value(); }

 private:
  struct Entry {
    Origin origin;
    std::optional<compiler::ValueId> value{};
    std::optional<compiler::OpId> op{};
    const Scoped* target = nullptr;
  };

  void add(const std::string& name, const Entry& entry);
  const Entry& find(const Scoped& name) const;
  [[noreturn]] void refuse_unknown(const Scoped& name) const;

  std::map<std::string, Entry> m_entries;
};

}  // namespace tilesim::input
