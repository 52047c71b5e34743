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
  /// Where an input was last read or written before: so many ops back, as that op's nth operand.
  struct Link {
    Count distance = 0;
    Count operand = 0;

    bool operator==(const Link&) const = default;
  };

  std::optional<Count> token;  ///< Equal for ops that do the same. None matches nothing.
  std::vector<std::optional<Link>> inputs;  ///< None for an input's first mention.
  /// It runs on another chip, or in other turns, than the op before it. No block holds both.
  bool changes_context = false;
};

struct RepeatedBlock {
  Count length = 0;
  std::vector<Count> starts;  ///< Ascending. The stretches do not overlap.
};

/// What sharing a block would gain. Only a positive gain is taken.
using BlockGain = std::function<Count(const RepeatedBlock&)>;

/// Disjoint blocks, each with two starts or more, chosen greedily by their gain.
std::vector<RepeatedBlock> find_repeated_blocks(std::span<const BlockItem> items,
                                                const BlockGain& gain);

}  // namespace tilesim::compiler
