#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "models/fabric/fabric.hpp"
#include "models/program/program.hpp"

namespace tilesim::compiler {

/// Builds a chip's program, or a reusable fragment of one. Lowering code declares memory and
/// appends statements through it, and need not keep track of ids, tile sets or owners.
class Builder {
 public:
  explicit Builder(const Machine& machine);

  const Machine& machine() const { return m_machine; }
  const fabric::Fabric& fabric() const { return *m_fabric; }
  const Variable& operator[](VariableId id) const { return m_program[id]; }

  /// Sets the tiles on which later statements run. The default is the whole chip.
  void run_on(TileSet tiles) { m_tiles = id_of(tiles); }
  TileSet tiles() const { return m_program[m_tiles]; }

  /// Sets the op to which the cycles and memory of later statements and storages are charged.
  void charge_to(OwnerId owner, std::string name);

  // Memory. A storage starts empty, and is filled with variables or with one tensor.

  /// A storage for a tensor. If unnamed, it is named after the op for which its fragment is
  /// appended.
  StorageId tensor_storage(std::string name = {});
  /// A storage for a temporary, named after the op that `charge_to` set.
  StorageId temporary_storage(std::string_view role, Purpose purpose = Purpose::Temporary);
  /// A storage whose elements are all preloaded with `value`, at no cost in cycles.
  StorageId constant_storage(std::string_view role, double value);
  /// Adds a storage whose variable table is already complete, and returns all its variables.
  VariableList add_storage(Storage storage);

  VariableId add_variable(TileId tile, ElementType type, Count elements, StorageId storage);
  /// Grows a variable by `elements`, from an aligned offset, and returns the new region.
  Region extend(VariableId variable, Count elements);
  std::vector<VariableId> add_variables(std::span<const Buffer> buffers, ElementType type,
                                        StorageId storage);
  Tensor add_tensor(SharedLayout layout, ElementType type, StorageId storage);

  /// Sets a flag, such as `&Storage::is_kept`, of each storage that holds one of the variables.
  void mark(const VariableList& variables, bool Storage::* flag);

  // Statements. One that has no vertices, messages or movements is left out.

  void compute(std::string phase, std::vector<Launch> launches,
               Activity activity = Activity::Kernels);
  void exchange(std::string phase, Exchange exchange, Activity activity = Activity::Exchange);
  void transfer(std::string phase, Transfer transfer);
  void barrier(std::string phase);

  // Control.

  void repeat(Count times, const std::function<void()>& body, bool work_varies = false);
  FunctionId define(const std::function<void()>& body);
  void call(FunctionId function, std::optional<Count> iteration = std::nullopt);

  /// Defines a function that several ops share. The cycles of each call are measured separately.
  FunctionId define_measured(const std::function<void()>& body);
  /// Calls such a function. `owners` maps the owners in its body to the owners for this call.
  void call_measured(FunctionId function, const std::map<OwnerId, OwnerId>& owners);

  /// Wraps everything added so far in the step loop, each turn of which begins with a barrier.
  void loop_over_steps(const Timetable& timetable);
  /// Runs the statements that `body` adds only in these turns of the step loop.
  void guard(Turns turns, const std::function<void()>& body);

  // Fragments.

  /// A new builder for the same machine and tiles.
  Builder for_fragment() const;
  /// The variable table of a parameter that can take these variables as its argument.
  VariableTable table_of(const VariableList& variables) const;

  /// Makes this a fragment with one more parameter. Parameters come before any other storage.
  std::vector<VariableId> add_parameter(VariableTable variables);
  Tensor add_parameter(SharedLayout layout, ElementType type);

  /// Adds a fragment's statements and storages, with an argument for each parameter. Returns its
  /// results. The statements share the fragment's actions, so this costs little whatever the number
  /// of tiles.
  std::vector<VariableList> append(const Fragment& fragment,
                                   std::span<const VariableList> arguments);

  /// Orders the messages of each exchange, and measures each action's code.
  Program finish() &&;
  Fragment finish_fragment(std::vector<VariableList> results = {}) &&;

 private:
  TileSetId id_of(TileSet tiles);
  ActionId id_of(const std::shared_ptr<Action>& action);
  StorageId add_empty(Storage storage);
  void add_action(std::string phase, Activity activity, Action action);
  Sequence collect(const std::function<void()>& body);
  void check_argument(const VariableList& argument, const VariableTable& parameter) const;
  std::shared_ptr<const Binding> bind(const Fragment& fragment,
                                      std::span<const VariableList> arguments);
  void append_statements(const Program& fragment, const std::shared_ptr<const Binding>& binding);

  const Machine& m_machine;
  std::unique_ptr<const fabric::Fabric> m_fabric;
  Program m_program;
  Count m_parameters = 0;
  TileSetId m_tiles{};
  OwnerId m_owner{};
  std::string m_owner_name;
  /// For each storage, its table if variables may still be added, or else null.
  std::vector<std::shared_ptr<VariableTable>> m_open_tables;
  std::vector<Action*> m_own_actions;  ///< The actions built here, and not taken from a fragment.
  std::map<const Action*, ActionId> m_action_ids;
  std::map<FunctionId, Interval> m_measured_statements;
};

/// One variable for each buffer of a layout.
VariableTable variables_for(const Layout& layout, ElementType type);

}  // namespace tilesim::compiler
