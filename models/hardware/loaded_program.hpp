#pragma once

#include <vector>

#include "models/hardware/decoder.hpp"

namespace tilesim::hardware {

/// The fields of a statement that every tile reads, packed together for the CPU's cache.
struct DecodedStatement {
  TileSet tiles{};
  TileSetId set{};
  StatementKind kind{};
  const DecodedAction* action = nullptr;
};

/// A program with its statements decoded. The replicas share it.
struct LoadedProgram {
  LoadedProgram(const Program& loaded, Decoder& decoder);

  bool has(StatementKind kind) const {
    return std::ranges::count(statements, kind, &DecodedStatement::kind) > 0;
  }

  const Program& program;
  std::vector<DecodedStatement> statements;
};

}  // namespace tilesim::hardware
