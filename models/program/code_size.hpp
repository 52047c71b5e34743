#pragma once

#include <cstdint>
#include <vector>

#include "models/program/vertex.hpp"

namespace tilesim {

struct Action;

/// What one action puts in each tile's memory beside data. The machine's `overhead` keys turn the
/// counts into bytes.
struct CodeSize {
  struct OnTile {
    std::int32_t vertex_state = 0;  ///< In bytes.
    std::int32_t entries = 0;  ///< 1 in a compute set. Otherwise the messages or buffers it moves.
  };

  struct CodeletUse {
    Codelet codelet;
    std::vector<bool> by_tile;
  };

  std::vector<OnTile> by_tile;  ///< Up to the last tile that takes part.
  std::vector<CodeletUse> codelets;
};

CodeSize code_size_of(const Action& action);

}  // namespace tilesim
