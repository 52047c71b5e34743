#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "models/fabric/fabric.hpp"
#include "models/program/program.hpp"

namespace tilesim {

/// Writes a program, or a fragment of one, step by step.
class Builder {
 public:
  explicit Builder(const Machine& machine);

  const Machine& machine() const { return m_machine; }
  const Fabric& fabric() const { return *m_fabric; }
  const Variable& operator[](VariableId id) const { return m_program[id]; }

  /// Later statements run on these tiles. At first that is the whole chip.
  void run_on(TileSet tiles) { m_tiles = id_of(tiles); }
  TileSet tiles() const { return m_program[m_tiles]; }

  /// Later statements and storages belong to this op.
  void charge_to(OwnerId owner, std::string name);

  // Memory. A storage starts empty, and is filled with variables or with one tensor.

  /// Without a name, it takes that of the op that its fragment is appended for.
  StorageId tensor_storage(std::string name = {});
  /// It is named after the op that is being charged.
  StorageId temporary_storage(std::string_view role, Purpose purpose = Purpose::Temporary);
  /// Every element holds `value` from before cycle 0.
  StorageId constant_storage(std::string_view role, double value);
  /// A storage whose table is already whole. Returns all its variables.
  VariableList add_storage(Storage storage);

  VariableId add_variable(TileId tile, ElementType type, Count elements, StorageId storage);
  /// Lengthens a variable by an aligned stretch, and returns that.
  Region extend(VariableId variable, Count elements);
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

  /// A function that is called for several ops, with each call's cycles measured apart.
  FunctionId define_measured(const std::function<void()>& body);
  /// `owners` leads from the owners that the body was written for to this call's.
  void call_measured(FunctionId function, const std::map<OwnerId, OwnerId>& owners);

  /// All that was added so far becomes the loop over a run's steps, and each turn begins with a
  /// barrier. It has `lag` more turns than steps, for guarded parts that run behind.
  void loop_over_steps(Count steps, Count lag = 0);
  /// What `body` adds runs only in these turns of that loop.
  void guard(Interval turns, const std::function<void()>& body);

  // Fragments.

  /// A new builder for the same machine and tiles.
  Builder for_fragment() const;
  /// What a parameter must be, to take these variables as its argument.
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
  std::unique_ptr<const Fabric> m_fabric;
  Program m_program;
  Count m_parameters = 0;
  TileSetId m_tiles{};
  OwnerId m_owner{};
  std::string m_owner_name;
  std::vector<std::shared_ptr<VariableTable>> m_open_tables;  ///< By storage. Null if it is whole.
  std::vector<Action*> m_own_actions;                         ///< Those not from a fragment.
  std::map<const Action*, ActionId> m_action_ids;
  std::map<FunctionId, Interval> m_measured_statements;
};

/// One variable for each buffer of a layout.
VariableTable variables_for(const Layout& layout, ElementType type);

}  // namespace tilesim
