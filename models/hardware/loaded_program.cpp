#include "models/hardware/loaded_program.hpp"

#include <set>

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

/// Calls `visit` with the id of each statement that a sequence runs.
void for_each_statement(const Program& program, const Sequence& sequence, Count mirror_distance,
                        const std::function<void(StatementId)>& visit) {
  for (const Node& node : sequence) {
    if (const auto* statement = std::get_if<StatementId>(&node.content)) {
      visit(id_at<StatementId>(index(*statement) + mirror_distance));
    } else if (const auto* loop = std::get_if<Repeat>(&node.content)) {
      for_each_statement(program, loop->body, mirror_distance, visit);
    } else if (const auto* guarded = std::get_if<Guarded>(&node.content)) {
      for_each_statement(program, guarded->body, mirror_distance, visit);
    } else {
      const auto& call = std::get<Call>(node.content);
      for_each_statement(program, program[call.function], mirror_distance + call.mirror_distance,
                         visit);
    }
  }
}

/// By statement: whether it belongs to a training step's update.
std::vector<bool> statements_of_update(const Program& program) {
  std::vector<bool> is_of_update(program.statements.size());
  const Timetable& timetable = program.timetable;
  if (!timetable.update_lag) {
    return is_of_update;
  }
  for (const Node& node : std::get<Repeat>(program.main.front().content).body) {
    const auto* guarded = std::get_if<Guarded>(&node.content);
    if (guarded != nullptr && guarded->turns.first == *timetable.update_lag) {
      for_each_statement(program, guarded->body, 0,
                         [&](StatementId id) { is_of_update[index(id)] = true; });
    }
  }
  return is_of_update;
}

/// The sets of tiles that work in the turns of micro-batches. A barrier divides those turns from
/// the update's, whose collectives may use few tiles.
std::vector<TileSet> sets_outside_update(const Program& program,
                                         const std::vector<bool>& is_of_update) {
  if (!program.timetable.update_lag) {
    return program.tile_sets;
  }
  std::set<TileSetId> used;
  for_each_statement(program, program.main, 0, [&](StatementId id) {
    if (!is_of_update[index(id)]) {
      used.insert(program[id].tiles);
    }
  });
  std::vector<TileSet> sets;
  std::ranges::transform(used, std::back_inserter(sets), [&](TileSetId id) { return program[id]; });
  return sets;
}

}  // namespace

LoadedProgram::LoadedProgram(const Program& loaded, Decoder& decoder) : program(loaded) {
  decoder.decode(program);
  statements.reserve(program.statements.size());
  const std::vector<bool> is_of_update = statements_of_update(program);
  const std::vector<TileSet> usual_sets = sets_outside_update(program, is_of_update);
  for (const Statement& statement : program.statements) {
    const DecodedAction& action = decoder[program.actions[index(statement.action)]];
    statements.push_back({program[statement.tiles], statement.tiles, action.kind, &action});
    const bool pauses =
        action.kind == StatementKind::FunctionEntry || action.kind == StatementKind::FunctionReturn;
    const std::vector<TileSet>& sets =
        is_of_update[statements.size() - 1] ? program.tile_sets : usual_sets;
    if (pauses && may_sync_in_part(program[statement.tiles], sets)) {
      statements.back().tiles = {};  // No tile stops there, so every call is simulated.
    }
  }
}

}  // namespace tilesim::hardware
