#include "models/hardware/loaded_program.hpp"

namespace tilesim::hardware {
namespace {

/// Whether some of these tiles may sync without the rest. Pausing them at a function could then
/// delay that sync.
bool may_sync_in_part(TileSet tiles, std::span<const TileSet> sets) {
  const TileId last = tiles.at(tiles.size - 1);
  return std::ranges::any_of(sets, [&](const TileSet& other) {
    const bool overlaps = other.contains(tiles.first) || tiles.contains(other.first);
    return overlaps && !(other.contains(tiles.first) && other.contains(last));
  });
}

}  // namespace

LoadedProgram::LoadedProgram(const Program& loaded, Decoder& decoder) : program(loaded) {
  decoder.decode(program);
  statements.reserve(program.statements.size());
  for (const Statement& statement : program.statements) {
    const DecodedAction& action = decoder[program.actions[index(statement.action)]];
    statements.push_back({program[statement.tiles], statement.tiles, action.kind, &action});
    const bool pauses =
        action.kind == StatementKind::FunctionEntry || action.kind == StatementKind::FunctionReturn;
    if (pauses && may_sync_in_part(program[statement.tiles], program.tile_sets)) {
      statements.back().tiles = {};  // No tile stops there, so every call is simulated.
    }
  }
}

}  // namespace tilesim::hardware
