#pragma once

#include <deque>

#include "models/compiler/builder/builder.hpp"
#include "models/compiler/lower/fragment_cache.hpp"

namespace tilesim::compiler {

/// Joins the fragments of planned modules into one program for each chip.
class Linker {
 public:
  Linker(const Machine& machine, Count chips, const Timetable& timetable);

  /// Adds a module after those so far. Returns the variables of each of its tensors.
  std::vector<VariableList> link(const PlannedModule& module, const FragmentCache& fragments);

  std::vector<Program> finish() &&;

 private:
  /// The module that is being linked.
  struct Current {
    const PlannedModule& module;
    const FragmentCache& fragments;
    std::vector<VariableList> variables{};  ///< The variables of each tensor.
    std::map<Count, FunctionId> functions{};
  };

  std::shared_ptr<const VariableTable> table_for(const PlannedTensor& tensor);
  /// Adds one chip's instructions, each guarded by its turns.
  void add_pipelined(std::span<const Instruction* const> instructions, Current& current);
  static bool leaves_chip(const Instruction& instruction, const Current& current);
  static void add(const Instruction& instruction, Current& current, Builder& builder);
  static void add_call(const CallFunction& call, Current& current, Builder& builder);

  Timetable m_timetable;
  bool m_has_guards;               ///< Some instructions run in only some of the turns.
  std::deque<Builder> m_builders;  ///< One for each chip.
  /// The variable tables, which tensors with one layout share. The keys do not keep the layouts
  /// alive.
  std::map<std::weak_ptr<const Layout>, std::map<ElementType, std::shared_ptr<const VariableTable>>,
           std::owner_less<>>
      m_tables;
};

}  // namespace tilesim::compiler
