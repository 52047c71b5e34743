#pragma once

#include <map>
#include <variant>

#include "models/compiler/ir/multi_transfer.hpp"
#include "models/compiler/planners/planner.hpp"
#include "models/kernels/ring.hpp"
#include "models/program/streams/stream.hpp"

/// What the layout pass decides: a plan for each op, a layout for each tensor, and every copy
/// between them. Lowering turns this into programs, and chooses nothing.
namespace tilesim::compiler {

enum class TensorId : std::int32_t {};

struct PlannedTensor {
  SharedLayout layout;
  ElementType type{};
  Count chip = 0;
  /// The record of its memory, without the table. Absent for a result that its op's plan allocates.
  std::optional<Storage> storage{};
  std::optional<TensorId>
      overwrites{};  ///< For a result made in place: the tensor that first had its memory.
};

/// Runs an op's plan, or that of a merged set.
struct RunPlan {
  struct Operands {
    std::string name;  ///< Of the op.
    std::vector<std::optional<TensorId>>
        inputs;  ///< None for an input that the plan does not read.
    std::vector<TensorId> results{};
  };

  std::shared_ptr<const OpPlan> plan;
  std::vector<Operands> members;
};

/// Fills a tensor from one that lies otherwise on the same chip.
struct Rearrange {
  TensorId from{};
  TensorId to{};
  std::string phase;
  bool clears_padding = true;
};

/// Fills tensors from others that have the same layouts, in one compute set with no exchange.
struct CopyOnTiles {
  std::vector<std::pair<TensorId, TensorId>> from_and_to;
  std::string phase;
};

/// Copies between a tensor and the next slot of a ring. All lie alike.
struct RingCopy {
  kernels::RingAccess access{};
  std::vector<TensorId> tensors;  ///< The working one, and then the slots.

  const char* phase() const { return std::array{"swap", "stash", "restore"}.at(index(access)); }
};

/// One sync with the outside, and its movements.
struct RunTransfer {
  std::vector<Movement> movements;  ///< Their tensors have no variables yet.
  std::vector<TensorId> tensors;    ///< By movement.
  std::string phase;
};

struct CallFunction {
  Count function = 0;
  std::map<OwnerId, OwnerId> owners;  ///< From those of the function's instructions to this call's.
};

struct Instruction {
  OwnerId owner{};
  std::string owner_name;
  Count chip = 0;
  TileSet tiles;
  Turns turns;  ///< Of the step loop, in which it runs.
  std::variant<RunPlan, Rearrange, CopyOnTiles, RingCopy, RunTransfer, CallFunction> content;
};

/// The tensors that an instruction is given, to read or to fill.
std::vector<TensorId> arguments_of(const Instruction& instruction);

/// The tensors that its plan makes.
std::vector<TensorId> results_of(const Instruction& instruction);

/// A tensor that holds a part of one of the workload's tensors or outputs.
struct PlannedPortion {
  Portion portion;
  TensorId tensor{};
};

/// A whole module, or a stretch of it that shares no tensor and no function with the rest.
struct PlannedModule {
  std::vector<PlannedTensor> tensors;
  std::map<Count, std::vector<Instruction>> functions;
  std::vector<Instruction> main;
  std::vector<PlannedPortion> residents;  ///< What is on the chip before cycle 0.
  std::vector<PlannedPortion> outputs;    ///< What stays there.

  const PlannedTensor& operator[](TensorId id) const { return tensors[index(id)]; }
};

using OnInstruction = std::function<void(const Instruction&, const PlannedModule&)>;

/// What the planner made of one op of the schedule. Its estimate and bytes are over all the steps.
struct PlannedTask {
  Count compute_sets = 0;
  Estimate estimate{};
  PlanFacts facts{};
  bool has_pinned_partition = false;
  /// The temporaries of its plan alone, if its planner could find a smaller one.
  std::optional<Bytes> shrinkable_bytes{};
  Remedies remedies{};
  std::vector<std::string> notes{};
  Bytes bytes{};  ///< That it loads, stores or copies.

  /// The statements of a unit belong to one owner. Each of its ops takes a share of their cycles.
  OwnerId owner{};
  Interval share{0, 1};
  Count whole = 1;
  OwnerId memory_owner{};  ///< Of its temporaries. All the calls of a function use the first one's.

  Breakdown share_of(const Breakdown& cycles) const {
    return cycles.share(share.begin, share.end, whole);
  }
};

/// What planning a whole module leaves for the report and for the host.
struct PlanSummary {
  std::vector<PlannedTask> tasks;  ///< By op of the schedule.
  std::vector<HostStream> streams;
  std::vector<Descriptor> streamed;  ///< By stream: what it carries.
  std::vector<Descriptor> slots;     ///< By slot of remote memory: what it holds.
};

}  // namespace tilesim::compiler
