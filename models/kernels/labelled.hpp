#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/program/vertex.hpp"
#include "models/tensor/piece.hpp"

namespace tilesim::kernels {

/// What a vertex does with the labelled element in each row of the scores [n, classes].
enum class AtLabel : std::uint8_t { Pick, SubtractOne };

/// Some rows of one piece of the scores.
struct LabelledBlock {
  VariableId scores{};
  Piece piece{};
  Interval rows{};
  VariableId labels{};  ///< The labels of these rows.
  /// The output of a pick: an equal number of floats for each row. A row's first is set to its
  /// labelled score if this piece has that score. All the others are set to 0.
  Region picks{};
};

/// One tile's part of a cross-entropy, or of its gradient.
struct LabelledTask {
  AtLabel action{};
  ElementType type{};
  std::vector<LabelledBlock> blocks{};
};

/// A worker's cycles for `rows` rows of one block, whatever their labels are.
Count labelled_block_cycles(Count rows);

/// A supervisor vertex, whose workers divide the rows.
std::unique_ptr<Vertex> make_vertex(LabelledTask task);

}  // namespace tilesim::kernels
