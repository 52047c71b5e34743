#pragma once

#include <cstdint>
#include <memory>

#include "models/program/vertex.hpp"

namespace tilesim {

/// One tile's part in a round of a ring. Its table has a row for each replica, and the row that it
/// works on is (replica - `rows_back` - iteration) modulo their number.
struct ShardTask {
  enum class Move : std::uint8_t {
    Take,        ///< outbox = factor * row
    Accumulate,  ///< outbox = inbox + row
    Place,       ///< row = outbox = inbox
  };

  Move move{};
  ElementType type{};
  Count width = 0;  ///< Of a row, and of both boxes.
  Count rows = 1;
  Count rows_back = 0;
  VariableId table{};
  VariableId inbox{};  ///< Unused by Take.
  VariableId outbox{};
  Count factor = 1;
};

std::unique_ptr<Vertex> make_vertex(ShardTask task);

}  // namespace tilesim
