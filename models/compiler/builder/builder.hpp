#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "models/compiler/builder/recording.hpp"
#include "models/machine/machine.hpp"

namespace tilesim {

/// Writes a program, step by step.
class Builder {
 public:
  explicit Builder(const Machine& machine);

  const Machine& machine() const { return m_machine; }
  const Variable& operator[](VariableId id) const { return m_program[id]; }

  /// Later steps run on these tiles. At first that is the whole chip.
  void run_on(TileSet tiles);
  TileSet tiles() const { return m_program[m_tiles]; }

  /// Later steps and variables belong to this op.
  void charge_to(OwnerId owner, std::string name);

  LabelId tensor_label(std::string name);

  /// Named after the op that is being charged.
  LabelId temporary_label(std::string_view role, Purpose purpose = Purpose::Temporary);

  VariableId add_variable(TileId tile, ElementType type, Count elements, LabelId label);
  VariableId add_constant(TileId tile, ElementType type, Count elements, double value,
                          LabelId label);

  /// Lengthens a variable by an aligned stretch, and returns that.
  Region extend(VariableId variable, Count elements);

  Tensor add_tensor(SharedLayout layout, ElementType type, LabelId label);
  void mark_preloaded(const Tensor& tensor);
  void mark_kept(const Tensor& tensor);
  void mark_carried(const Tensor& tensor);

  /// A compute set without vertices is left out.
  void compute(std::string phase, std::vector<Launch> launches,
               Activity activity = Activity::Kernels);

  /// An exchange without messages is left out.
  void exchange(std::string phase, Exchange exchange, Activity activity = Activity::Exchange);

  /// One without movements is left out.
  void transfer(std::string phase, Transfer transfer);

  void barrier(std::string phase);
  void repeat(Count times, const std::function<void()>& body, bool work_varies = false);
  FunctionId define(const std::function<void()>& body);
  void call(FunctionId function, std::optional<Count> iteration = std::nullopt);

  /// All that was added so far becomes the loop over a run's steps, and each turn begins with a
  /// barrier. It has `lag` more turns than steps, for guarded parts that run behind.
  void loop_over_steps(Count steps, Count lag = 0);
  /// What `body` adds runs only in these turns of that loop.
  void guard(Interval turns, const std::function<void()>& body);

  /// The first time, runs `lower` and records what it adds. Later it adds the same again, for
  /// `arguments` that lie as the first ones did. They are all that `lower` uses from before it,
  /// functions included.
  std::vector<Tensor> reuse(Recording& recording, std::span<const Tensor> arguments,
                            const std::function<std::vector<Tensor>()>& lower);

  /// Orders the messages of each exchange.
  Program finish() &&;

 private:
  void add_action(std::string phase, Activity activity, Action action);
  void add_step(Step step);
  Sequence collect(const std::function<void()>& body);
  bool rename(std::span<const VariableId> from, std::span<const VariableId> to);
  void apply_renaming(std::span<VariableId> variables) const;
  std::vector<Tensor> replay(const Recording& recording);
  void replay(const Sequence& body, std::map<FunctionId, FunctionId>& functions);

  const Machine& m_machine;
  Program m_program;
  TileSetId m_tiles{};
  OwnerId m_owner{};
  std::string m_owner_name;
  std::vector<ActionId> m_last_named_by;  ///< By variable.
  std::vector<VariableId> m_renamed;      ///< By variable, during a replay.
};

}  // namespace tilesim
