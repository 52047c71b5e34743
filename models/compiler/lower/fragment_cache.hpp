#pragma once

#include <deque>
#include <map>
#include <optional>

#include "models/compiler/layout/planned_module.hpp"
#include "models/core/parallel.hpp"

namespace tilesim::compiler {

/// Lowers each distinct instruction once. So a repeated layer, or the same layer on another chip,
/// costs the simulator only its storages and its statements.
class FragmentCache {
 public:
  /// Is given each new fragment's program, on the thread that made it.
  using OnLowered = std::function<void(Program&)>;
  /// Says which op an error in an instruction is about.
  using Blame = std::function<InputError(const InputError&, const Instruction&)>;

  FragmentCache(const Machine& machine, OnLowered on_lowered, Blame blame)
      : m_machine(machine), m_on_lowered(std::move(on_lowered)), m_blame(std::move(blame)) {}

  /// Begins to lower an instruction on another core, while the rest of its module is laid out.
  void start(const Instruction& instruction, const PlannedModule& module);

  /// Lowers what is new in a module, on all the cores. Forgets what no later module can ask for.
  void lower(const PlannedModule& module);

  /// For an instruction of the module that was lowered last.
  const Fragment& operator[](const Instruction& instruction) const {
    return *m_by_instruction.at(&instruction);
  }

 private:
  /// Plans and layouts are each made once, so their addresses stand for them.
  struct Key {
    std::size_t kind = 0;
    std::vector<const void*> objects{};
    std::vector<ElementType> types{};
    std::pair<TileId, Count> tiles{};
    std::string phase{};
    bool clears_padding = false;

    auto operator<=>(const Key&) const = default;
  };

  struct Entry {
    std::vector<std::weak_ptr<const void>> objects;  ///< Those of the key.
    Fragment fragment{};
    std::optional<Background> lowering{};  ///< Until the fragment is known to be complete.

    /// Whether one of the objects has gone, so that another may have its address.
    bool is_stale() const;
  };

  /// The instruction's entry, whose lowering is started if it is new.
  Entry& entry_for(const Instruction& instruction, const PlannedModule& module);
  void begin_lowering(Entry& entry, const Instruction& instruction, const PlannedModule& module);

  const Machine& m_machine;
  OnLowered m_on_lowered;
  Blame m_blame;
  std::map<Key, Entry> m_entries;
  std::deque<Entry> m_transfers;  ///< Each names its own streams, so none is shared.
  std::map<const Instruction*, const Fragment*> m_by_instruction;
};

}  // namespace tilesim::compiler
