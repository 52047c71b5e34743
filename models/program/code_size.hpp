#pragma once

#include <cstdint>
#include <vector>

#include "models/program/vertex.hpp"

namespace tilesim {

struct Action;

/// The code and vertex state that one action adds to each tile's memory. The machine's `overhead`
/// keys turn the counts into bytes.
struct CodeSize {
  struct OnTile {
    std::int32_t vertex_state = 0;  ///< In bytes.
    /// 1 for a compute set, or else the number of messages or buffers moved.
    std::int32_t entries = 0;
  };

  struct CodeletUse {
    Codelet codelet;
    std::vector<bool> by_tile;
  };

  std::vector<OnTile> by_tile;  ///< One entry for each tile, up to the last that takes part.
  std::vector<CodeletUse> codelets;
};

CodeSize code_size_of(const Action& action);

}  // namespace tilesim
