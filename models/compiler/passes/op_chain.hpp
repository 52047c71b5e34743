#pragma once

#include <set>

#include "models/compiler/ir/graph.hpp"
#include "models/compiler/passes/settings.hpp"

namespace tilesim::compiler {

/// One item's use of a tensor that stays on the chip. A chip holds it once for all its readers.
struct ResidentUse {
  Bytes bytes;
  bool is_per_request = false;  ///< Each request or micro-batch in flight has its own copy.
  std::optional<Count> previous_reader{};  ///< The nearest items that use it too.
  std::optional<Count> next_reader{};
};

/// The point just before an item, where a new chip might begin.
struct ChainCut {
  bool is_allowed = true;
  Count repeats = 0;  ///< How many repeats of calls it would cut through.
  Bytes crossing{};   ///< What would pass it in each step.
  Bytes kept{};       ///< What a stage that began here would keep of that, to recompute from.
};

/// An op, or a group, and what it asks of a chip.
struct ChainItem {
  Unit ops;
  ChainCut cut{};
  std::vector<ResidentUse> residents{};
  Bytes working{};      ///< The least that it needs beside those, while it runs.
  double crowding = 1;  ///< What earlier attempts show it to need, over those bytes.
  Cycles time{};        ///< `estimate_times` fills this in.
};

/// A graph's ops in one order that they can run in. Placement cuts it into a stretch for each chip.
using OpChain = std::vector<ChainItem>;

/// Keeps the order of the workload, but puts work on weights alone just before its first reader.
/// No cut is allowed between the parts of an op.
OpChain chain_of(const Graph& graph, const RunSettings& run);

/// Adds a tensor that stays on the chip of each of these items.
void add_resident_uses(OpChain& chain, const ResidentUse& use, const std::set<Count>& readers);

/// Forbids the cuts between the ops that read or update one piece of state.
OpChain with_state_together(OpChain chain, const Graph& graph);

/// Gives each item its planners' estimate, with that of any backward ops, and the time to move its
/// tensors on and off the chip.
void estimate_times(OpChain& chain, const Graph& graph, const RunSettings& run,
                    const Machine& machine);

/// By op: the position of its item.
std::vector<Count> item_of_each_op(const OpChain& chain, const Graph& graph);

/// The items that an item waits for, possibly with repeats. `item_of` is as above.
std::vector<Count> items_before(const Unit& ops, const Graph& graph,
                                std::span<const Count> item_of);

}  // namespace tilesim::compiler
