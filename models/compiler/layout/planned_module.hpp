#pragma once

#include <map>
#include <variant>

#include "models/compiler/ir/multi_transfer.hpp"
#include "models/compiler/planners/planner.hpp"
#include "models/kernels/ring.hpp"
#include "models/program/streams/stream.hpp"

/// A planned module is all that the layout pass decides: a plan for each op, a layout for each
/// tensor, and every copy between them. Lowering turns it into programs, and chooses nothing.
namespace tilesim::compiler {

enum class TensorId : std::int32_t {};

struct PlannedTensor {
  SharedLayout layout;
  ElementType type{};
  Count chip = 0;
  /// The tensor's storage, without its variable table. Empty for a result that its op's plan
  /// allocates.
  std::optional<Storage> storage{};
  std::optional<TensorId>
      overwrites{};  ///< For a result made in place: the tensor that first had its memory.
};

/// Runs an op's plan, or that of a merged set.
struct RunPlan {
  struct Operands {
    std::string name;  ///< The op's name.
    std::vector<std::optional<TensorId>>
        inputs;  ///< None for an input that the plan does not read.
    std::vector<TensorId> results{};
  };

  std::shared_ptr<const OpPlan> plan;
  std::vector<Operands> members;
};

/// Fills a tensor from one that has another layout on the same chip.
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

/// Copies between a tensor and the next slot of a ring. All have the same layout.
struct RingCopy {
  kernels::RingAccess access{};
  std::vector<TensorId> tensors;  ///< The working tensor, and then the slots.

  const char* phase() const { return std::array{"swap", "stash", "restore"}.at(index(access)); }
};

/// One transfer on or off the chip: a sync, and its movements.
struct RunTransfer {
  std::vector<Movement> movements;  ///< Their tensors have no variables yet.
  std::vector<TensorId> tensors;    ///< The tensor of each movement.
  std::string phase;
};

struct CallFunction {
  Count function = 0;
  /// Maps the owners of the function's instructions to those for this call.
  std::map<OwnerId, OwnerId> owners;
};

struct Instruction {
  OwnerId owner{};
  std::string owner_name;
  Count chip = 0;
  TileSet tiles;
  Turns turns;  ///< The turns of the step loop in which it runs.
  std::variant<RunPlan, Rearrange, CopyOnTiles, RingCopy, RunTransfer, CallFunction> content;
};

/// The tensors that an instruction is given, to read or to fill.
std::vector<TensorId> arguments_of(const Instruction& instruction);

/// The tensors that an instruction's plan creates.
std::vector<TensorId> results_of(const Instruction& instruction);

/// A tensor that holds a part of one of the workload's tensors or outputs.
struct PlannedPortion {
  Portion portion;
  TensorId tensor{};
};

/// A whole module, or a part of it that shares no tensor and no function with the rest.
struct PlannedModule {
  std::vector<PlannedTensor> tensors;
  std::map<Count, std::vector<Instruction>> functions;
  std::vector<Instruction> main;
  std::vector<PlannedPortion> residents;  ///< The tensors that are on the chip before cycle 0.
  std::vector<PlannedPortion> outputs;    ///< The outputs that stay on the chip.

  const PlannedTensor& operator[](TensorId id) const { return tensors[index(id)]; }
};

using OnInstruction = std::function<void(const Instruction&, const PlannedModule&)>;

/// The result of planning one op of the schedule. Its estimate and bytes cover all the steps.
struct PlannedTask {
  Count compute_sets = 0;
  Estimate estimate{};
  PlanFacts facts{};
  bool has_pinned_partition = false;
  /// The temporaries of its plan alone, if its planner could look for a smaller plan.
  std::optional<Bytes> shrinkable_bytes{};
  Remedies remedies{};
  std::vector<std::string> notes{};
  Bytes bytes{};  ///< The bytes that it loads, stores or copies.

  /// The statements of a unit belong to one owner. Each of its ops takes a share of their cycles.
  OwnerId owner{};
  Interval share{0, 1};
  Count whole = 1;
  /// The owner of its temporaries. All the calls of a function use the first call's.
  OwnerId memory_owner{};

  Breakdown share_of(const Breakdown& cycles) const {
    return cycles.share(share.begin, share.end, whole);
  }
};

/// The results of planning a whole module that the report and the host need.
struct PlanSummary {
  std::vector<PlannedTask> tasks;  ///< One for each op of the schedule.
  std::vector<HostStream> streams;
  std::vector<Descriptor> streamed;  ///< What each stream carries.
  std::vector<Descriptor> slots;     ///< What each slot of remote memory holds.
};

}  // namespace tilesim::compiler
