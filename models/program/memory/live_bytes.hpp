#pragma once

#include "models/program/memory/liveness.hpp"

namespace tilesim {

Bytes bytes_on(TileSet tiles, const VariableTable& variables);

/// For each moment, the bytes of the variables that are live on some tiles.
std::vector<Bytes> live_bytes(const Program& program, const Liveness& liveness, TileSet tiles);

}  // namespace tilesim
