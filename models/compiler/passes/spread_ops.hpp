#pragma once

#include "models/compiler/passes/op_chain.hpp"
#include "models/compiler/passes/schedule.hpp"

namespace tilesim::compiler {

/// For each item, the chip that the user has put one of its ops on, if any.
std::vector<std::optional<Count>> pinned_chips(const OpChain& chain, const Graph& graph);

/// Each op's placement, given each chip's share of the chain. A placement that the user states
/// wins, and also applies to the ops that no cut may separate from that op.
std::vector<Placement> placements_for(std::span<const ChipShare> shares, const OpChain& chain,
                                      const Graph& graph, PlaceMode mode);

}  // namespace tilesim::compiler
