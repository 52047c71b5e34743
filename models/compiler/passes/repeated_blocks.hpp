#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "models/core/count.hpp"

/// Finds stretches of a sequence of ops that recur: the same ops, wired together in the same way.
namespace tilesim::compiler {

/// One op of the sequence, as far as matching is concerned.
struct BlockItem {
  /// The previous use of an input: `distance` ops back, as that op's operand number `operand`.
  struct Link {
    Count distance = 0;
    Count operand = 0;

    bool operator==(const Link&) const = default;
  };

  /// A number that is equal for ops that compute the same. An op without one matches nothing.
  std::optional<Count> token;
  std::vector<std::optional<Link>> inputs;  ///< For each input, its previous use, if it has one.
  /// The op runs on another chip, or in other turns, than the op before it. No block may contain
  /// both.
  bool changes_context = false;
};

struct RepeatedBlock {
  Count length = 0;
  /// The positions at which the block occurs, ascending. The occurrences do not overlap.
  std::vector<Count> starts;
};

/// The gain from sharing a block's code. A block is chosen only if this is positive.
using BlockGain = std::function<Count(const RepeatedBlock&)>;

/// Finds disjoint blocks that each occur twice or more, and chooses among them greedily by gain.
std::vector<RepeatedBlock> find_repeated_blocks(std::span<const BlockItem> items,
                                                const BlockGain& gain);

}  // namespace tilesim::compiler
