#pragma once

#include "models/compiler/planners/collectives/plan.hpp"

namespace tilesim::compiler::collectives {

/// Cuts a tensor's first two axes into at most `most` blocks, which are about equal and square.
std::vector<Box> square_blocks(const TensorType& type, Count most);

/// The layout in which each tile of a table holds its block of each shard. The shards follow each
/// other along the first axis of `shape`, `shard_rows` apart, and `positions` has the place of each
/// in a tile's buffer. A buffer has room for `widths_per_buffer` of the tile's widths.
Layout layout_in_blocks(const Shape& shape, const Table& table, Count shard_rows,
                        std::span<const Count> positions, Count widths_per_buffer);

}  // namespace tilesim::compiler::collectives
