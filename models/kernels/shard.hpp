#pragma once

#include <cstdint>
#include <memory>

#include "models/program/vertex.hpp"

namespace tilesim::kernels {

/// One tile's work in one round of a ring collective. `table` has a row per replica, and the round
/// works on row (replica - `rows_back` - iteration) modulo `rows`.
struct ShardTask {
  enum class Move : std::uint8_t {
    Take,        ///< outbox = factor * row
    Accumulate,  ///< outbox = inbox + row
    Place,       ///< row = outbox = inbox
  };

  Move move{};
  ElementType type{};
  Count width = 0;  ///< The elements in a row, and in `inbox` and `outbox`.
  Count rows = 1;
  Count rows_back = 0;
  VariableId table{};
  VariableId inbox{};  ///< Unused by Take.
  VariableId outbox{};
  Count factor = 1;
};

std::unique_ptr<Vertex> make_vertex(ShardTask task);

}  // namespace tilesim::kernels
