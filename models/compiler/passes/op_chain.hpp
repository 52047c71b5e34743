#pragma once

#include <set>

#include "models/compiler/ir/graph.hpp"
#include "models/compiler/passes/settings.hpp"

namespace tilesim::compiler {

/// One item's use of a tensor that stays on the chip. A chip holds it once for all its readers.
struct ResidentUse {
  Bytes bytes;
  bool is_per_request = false;  ///< Each request or micro-batch in flight has its own copy.
  /// The nearest items before and after this one that use the same tensor.
  std::optional<Count> previous_reader{};
  std::optional<Count> next_reader{};
};

/// The point just before an item, at which a new chip might begin.
struct ChainCut {
  bool is_allowed = true;
  Count repeats = 0;  ///< The number of nested repeats of calls that a cut here would divide.
  Bytes crossing{};   ///< The bytes that would cross between the chips in each step.
  /// The part of those bytes that a stage beginning here would keep for recomputation.
  Bytes kept{};
};

/// An op or a group of ops, and the memory and time that it needs on a chip.
struct ChainItem {
  Unit ops;
  ChainCut cut{};
  std::vector<ResidentUse> residents{};
  /// A lower bound on the memory that it needs while it runs, in addition to `residents`.
  Bytes working{};
  /// A factor on its memory, which is above 1 if it was on a chip that overflowed in an earlier
  /// attempt.
  double crowding = 1;
  Cycles time{};  ///< Set by `estimate_times`.
};

/// A graph's ops in one valid order. Automatic placement cuts it into a stretch for each chip.
using OpChain = std::vector<ChainItem>;

/// Builds the chain. It keeps the workload's order, except that work on weights alone moves to just
/// before its first reader. No cut is allowed between the parts of one op.
OpChain chain_of(const Graph& graph, const RunSettings& run);

/// Records that these items use one tensor, which stays on the chip of each.
void add_resident_uses(OpChain& chain, const ResidentUse& use, const std::set<Count>& readers);

/// Forbids the cuts between the ops that read or update one piece of state.
OpChain with_state_together(OpChain chain, const Graph& graph);

/// Sets each item's time: the planners' estimates for its ops and any backward ops, plus the time
/// to move its tensors on and off the chip.
void estimate_times(OpChain& chain, const Graph& graph, const RunSettings& run,
                    const Machine& machine);

/// For each op, the position of its item in the chain.
std::vector<Count> item_of_each_op(const OpChain& chain, const Graph& graph);

/// The items that must run before some ops, possibly with repeats. `item_of` is the result of
/// `item_of_each_op`.
std::vector<Count> items_before(const Unit& ops, const Graph& graph,
                                std::span<const Count> item_of);

}  // namespace tilesim::compiler
