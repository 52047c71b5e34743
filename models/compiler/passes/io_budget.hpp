#pragma once

#include "models/compiler/passes/settings.hpp"

namespace tilesim::compiler {

/// The most bytes that one transfer should put on the IO tiles. A load and a store may be there at
/// once, each with a buffer for its messages, which makes four buffers.
inline Bytes io_budget(const RunSettings& run, const Machine& machine) {
  constexpr Count buffers_at_once = 4;
  const Bytes room = std::max(machine.tile.memory - machine.overhead.stack, Bytes(0));
  return Bytes(std::max(room.count() / buffers_at_once, vector_word_bytes)) * run.io_tiles;
}

}  // namespace tilesim::compiler
