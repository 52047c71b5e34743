#pragma once

#include "models/compiler/passes/op_chain.hpp"
#include "models/compiler/passes/schedule.hpp"

namespace tilesim::compiler {

/// By item: the chip that the user has put one of its ops on, if any.
std::vector<std::optional<Count>> pinned_chips(const OpChain& chain, const Graph& graph);

/// By op: its place, given each chip's share of the chain. What the user states for an op wins, and
/// takes along the ops that no cut may part from it.
std::vector<Placement> placements_for(std::span<const ChipShare> shares, const OpChain& chain,
                                      const Graph& graph, PlaceMode mode);

}  // namespace tilesim::compiler
