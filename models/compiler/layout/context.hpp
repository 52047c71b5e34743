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
  std::vector<std::optional<TensorId>> parameters;  ///< None for one that no plan reads.
  std::vector<TensorId> results;
  std::vector<PlannedTask> tasks;  ///< By op of the body, for one step.
  std::vector<OwnerId> owners;     ///< By op of the body: that of the first call's.
};

/// What the layout pass shares among all the functions of a module.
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

  /// A layout without the gaps and unused buffers of a view. Null stays null.
  SharedLayout without_gaps(const SharedLayout& layout);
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
  std::map<ValueId, std::vector<TensorId>> stash_slots;

  TileSet tiles_of(TileGroup group) const;
  /// The turns of the step loop in which an op of this lag works.
  Turns turns_of(Count lag) const { return shared.workload.schedule.timetable.turns_of(lag); }

  /// Later instructions and tensors belong to this op.
  void charge_to(OwnerId owner, std::string name);
  void emit(Count chip, TileSet tiles, Turns turns, Content content);
  /// On the compute tiles of an op's chip, in its turns.
  void emit_for(const Op& op, Content content);

  /// A copy, since adding a tensor moves the others.
  PlannedTensor operator[](TensorId id) const { return shared.planned[id]; }
  const SharedLayout& layout_of(TensorId id) const { return shared.planned[id].layout; }
  TensorId add_tensor(PlannedTensor tensor);
  TensorId add_temporary(Count chip, const SharedLayout& layout, ElementType type, std::string role,
                         Purpose purpose);

  /// None for a value that has no tensor yet: an `auto` tensor before its first reader, or a
  /// carried value, whose readers come before its writer.
  std::optional<TensorId> find(ValueId id) const { return m_tensors[index(m_aliases[index(id)])]; }
  /// Where a value lies or the user has mapped it. Null if its next reader may choose.
  SharedLayout fixed_layout(ValueId id);
  void assign(ValueId id, TensorId tensor);
  /// A value's tensor. If it has none, it gets one: as the user mapped it, else in `layout`, else
  /// linear.
  TensorId allocate(ValueId id, const SharedLayout& layout = nullptr);
  /// The accumulator or weight that a value is to overwrite, if nothing reads that any more.
  std::optional<TensorId> state_replaced_by(ValueId id) const;
  /// Whether it is a tensor of the workload that is on the chip before cycle 0.
  bool is_resident(ValueId id) const;

  SharedLayout linear_layout_of(ValueId id);
  /// For a part of a tensor that the user has mapped. Otherwise null.
  SharedLayout mapped_layout(ValueId id);
  /// How an op's planner is to take an input to lie. Null if the planner may choose.
  SharedLayout layout_for_planning(const Op& op, ValueId input);
  /// What the first reader of a value wants, if that does not depend on how anything lies. A
  /// reshape, a transpose or a scatter wants what its own first reader does.
  SharedLayout preferred_layout(ValueId id);

 private:
  /// `within` is this function's graph, or that of one which it calls. Null if nothing reads it.
  const Op* first_reader(const Graph& within, ValueId id) const;
  SharedLayout preferred_by(const Graph& within, const Op* reader, ValueId id);
  SharedLayout wanted_by(const Op& reader, ValueId id);
  /// Where an optimiser's gradient lies or will lie, and so where its state is loaded to. Null if
  /// that is not known yet.
  SharedLayout layout_of_gradient(const Graph& within, ValueId gradient);
  /// A piece of a tensor that is loaded in several lands on the tiles that want it of the whole.
  SharedLayout wanted_of_piece(const Op& concat, ValueId piece);

  OwnerId m_owner{};
  std::string m_owner_name;
  std::vector<ValueId> m_aliases;                    ///< By value: the first that has its memory.
  std::vector<std::optional<TensorId>> m_tensors;    ///< By value.
  std::vector<std::optional<OpId>> m_first_readers;  ///< By value.
  std::map<ValueId, ValueId> m_replaced_states;      ///< By the value that an update writes.
  std::multimap<ValueId, Portion> m_outputs;         ///< Those of the main function.
};

}  // namespace tilesim::compiler
