#pragma once

#include "models/compiler/ir/module.hpp"
#include "models/compiler/layout/plan_cache.hpp"
#include "models/compiler/layout/planned_module.hpp"
#include "models/compiler/layout/use_counts.hpp"
#include "models/compiler/planners/exchange_price.hpp"
#include "models/compiler/workload.hpp"

namespace tilesim::compiler {

/// A function whose body has been laid out. All its calls copy into and out of these tensors.
struct LaidOutFunction {
  std::vector<std::optional<TensorId>> parameters;  ///< Empty for a parameter that no plan reads.
  std::vector<TensorId> results;
  std::vector<PlannedTask> tasks;  ///< The task of each op of the body, for one step.
  std::vector<OwnerId> owners;     ///< The owner of each op of the body, in the first call.
};

/// The state that the layout pass shares among all the functions of a module.
struct ModuleContext {
  const Workload& workload;
  const Module& module;
  const Machine& machine;
  const TempLimits& limits;
  const OnInstruction& preview;
  ExchangePrices prices{machine};
  PlanCache cache{{machine,
                   workload.run.compute_tiles(machine),
                   {workload.run.outline, workload.schedule.chips}},
                  limits,
                  find_neighbours(workload.schedule.graph,
                                  workload.run.train ? workload.run.train->accumulation : 1)};
  PlannedModule planned{};
  PlanSummary summary{};
  std::map<Count, LaidOutFunction> functions{};

  /// The interned layout without the gaps and unused buffers of a view. Null stays null.
  SharedLayout without_padding(const SharedLayout& layout);
};

/// The layout pass's state within one function: which tensor holds each value, and the instructions
/// so far.
class LayoutContext {
 public:
  using Content = decltype(Instruction::content);

  LayoutContext(ModuleContext& given_shared, const Function& function);

  ModuleContext& shared;
  const Graph& graph;
  UseCounts uses;
  std::vector<Instruction> instructions;
  /// The next instructions may be laid out again, so it is too soon to start lowering them.
  bool is_provisional = false;
  std::map<ValueId, std::vector<TensorId>> stash_slots;

  TileSet tiles_of(TileGroup group) const;
  /// The turns of the step loop in which an op of this lag runs.
  Turns turns_of(Count lag) const { return shared.workload.schedule.timetable.turns_of(lag); }

  /// Sets the op that owns later instructions and tensors.
  void charge_to(OwnerId owner, std::string name);
  void emit(Count chip, TileSet tiles, Turns turns, Content content);
  /// Adds an instruction on the compute tiles of an op's chip, in the op's turns.
  void emit_for(const Op& op, Content content);

  /// A planned tensor. It is returned by value, since adding a tensor moves the others.
  PlannedTensor operator[](TensorId id) const { return shared.planned[id]; }
  const SharedLayout& layout_of(TensorId id) const { return shared.planned[id].layout; }
  TensorId add_tensor(PlannedTensor tensor);
  TensorId add_temporary(Count chip, const SharedLayout& layout, ElementType type, std::string role,
                         Purpose purpose);

  /// A value's tensor. Empty if it has none yet: an `auto` tensor before its first reader, or a
  /// carried value, whose readers come before its writer.
  std::optional<TensorId> find(ValueId id) const { return m_tensors[index(m_aliases[index(id)])]; }
  /// A value's current layout, or the one that the user has mapped. Null if its next reader may
  /// choose.
  SharedLayout fixed_layout(ValueId id);
  void assign(ValueId id, TensorId tensor);
  /// A value's tensor, which is created if it has none. A new one has the user's mapping, or else
  /// `layout`, or else a linear layout.
  TensorId allocate(ValueId id, const SharedLayout& layout = nullptr);
  /// The accumulator or weight that a value will overwrite, if nothing reads that any more.
  std::optional<TensorId> state_replaced_by(ValueId id) const;
  /// Whether a value is a workload tensor that is on the chip before cycle 0.
  bool is_resident(ValueId id) const;

  SharedLayout linear_layout_of(ValueId id);
  /// The user's mapping of a value, if it is part of a mapped tensor. Otherwise null.
  SharedLayout mapped_layout(ValueId id);
  /// The layout of an input as an op's planner is told it. Null if the planner may choose.
  SharedLayout layout_for_planning(const Op& op, ValueId input);
  /// The layout that a value's first reader wants, if that reader chooses its own layouts. A
  /// reshape, a transpose or a scatter passes on the wish of its own first reader.
  SharedLayout preferred_layout(ValueId id);

 private:
  /// The first op that reads a value, or null. `within` is this function's graph, or that of a
  /// function which it calls.
  const Op* first_reader(const Graph& within, ValueId id) const;
  SharedLayout preferred_by(const Graph& within, const Op* reader, ValueId id);
  SharedLayout wanted_by(const Op& reader, ValueId id);
  /// The layout that an optimiser's gradient has or will have, into which the optimiser's state is
  /// loaded. Null if that is not known yet.
  SharedLayout layout_of_gradient(const Graph& within, ValueId gradient);
  /// The layout for one piece of a tensor that is loaded in several: its part of the layout that is
  /// wanted for the whole.
  SharedLayout wanted_of_piece(const Op& concat, ValueId piece);

  OwnerId m_owner{};
  std::string m_owner_name;
  std::vector<ValueId> m_aliases;  ///< For each value, the first value that has the same memory.
  std::vector<std::optional<TensorId>> m_tensors;    ///< The tensor of each value.
  std::vector<std::optional<OpId>> m_first_readers;  ///< The first reader of each value.
  /// The state that an update overwrites, by its new value.
  std::map<ValueId, ValueId> m_replaced_states;
  std::multimap<ValueId, Portion> m_outputs;  ///< The outputs of the main function.
};

}  // namespace tilesim::compiler
