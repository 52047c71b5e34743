#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/program/vertex.hpp"
#include "models/tensor/piece.hpp"

namespace tilesim::kernels {

/// What is done with the element of each row of scores [n, classes] that the row's label names.
enum class AtLabel : std::uint8_t { Pick, SubtractOne };

/// Some rows of one piece of the scores.
struct LabelledBlock {
  VariableId scores{};
  Piece piece{};
  Interval rows{};
  VariableId labels{};  ///< Those of these rows.
  /// For a pick: floats, of which each row has an equal number. A row's first is set to its
  /// labelled score if the piece has that, and all the others to 0.
  Region picks{};
};

/// One tile's part of a cross-entropy, or of its gradient.
struct LabelledTask {
  AtLabel action{};
  ElementType type{};
  std::vector<LabelledBlock> blocks{};
};

/// A worker's cycles for so many rows of one block, whatever their labels are.
Count labelled_block_cycles(Count rows);

/// A supervisor vertex, whose workers divide the rows.
std::unique_ptr<Vertex> make_vertex(LabelledTask task);

}  // namespace tilesim::kernels
