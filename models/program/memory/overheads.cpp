#include "models/program/memory/overheads.hpp"

#include <algorithm>

namespace tilesim {
namespace {

/// Adds the code of `statements` statements that share an action, except for its codelets.
void add_code(const Action& action, Count statements, const OverheadParameters& sizes,
              std::vector<TileUsage>& tiles) {
  const bool computes = std::holds_alternative<Compute>(action.content);
  const Category category = computes ? Category::ControlCode : Category::ExchangeCode;
  const Bytes per_entry = (computes ? sizes.control_code : sizes.exchange_code) * statements;
  for (std::size_t tile = 0; tile < action.code.by_tile.size(); ++tile) {
    const CodeSize::OnTile& code = action.code.by_tile[tile];
    tiles[tile][Category::VertexState] += Bytes(code.vertex_state) * statements;
    tiles[tile][category] += per_entry * code.entries;
  }
}

/// A tile holds each codelet once, however many actions run it.
class HeldCodelets {
 public:
  explicit HeldCodelets(Count tiles) : m_tiles(tiles) {}

  void add(const CodeSize::CodeletUse& use, Bytes size, std::vector<TileUsage>& tiles) {
    auto held = std::ranges::find(m_held, use.codelet, &CodeSize::CodeletUse::codelet);
    if (held == m_held.end()) {
      held = m_held.insert(held, {use.codelet, std::vector<bool>(m_tiles)});
    }
    for (std::size_t tile = 0; tile < use.by_tile.size(); ++tile) {
      if (use.by_tile[tile] && !held->by_tile[tile]) {
        held->by_tile[tile] = true;
        tiles[tile][Category::VertexCode] += size;
      }
    }
  }

 private:
  Count m_tiles;
  std::vector<CodeSize::CodeletUse> m_held;
};

}  // namespace

std::vector<TileUsage> count_overheads(const Program& program, const Machine& machine,
                                       std::optional<OwnerId> only) {
  std::vector<Count> control_statements(program.tile_sets.size());
  std::vector<Count> statements(program.actions.size());
  for (const Statement& statement : program.statements) {
    const auto& content = program[statement.action].content;
    // A call's only code of its own is the instruction that enters the function.
    const bool has_code =
        statement.is_call_site_copy == std::holds_alternative<FunctionEntry>(content);
    if (has_code && (!only || statement.owner == only)) {
      ++statements[index(statement.action)];
      control_statements[index(statement.tiles)] +=
          std::holds_alternative<Compute>(content) ? 0 : 1;
    }
  }
  std::vector<TileUsage> tiles(machine.tiles);
  HeldCodelets codelets(machine.tiles);
  for (std::size_t i = 0; i < statements.size(); ++i) {
    if (statements[i] == 0) {
      continue;
    }
    add_code(*program.actions[i], statements[i], machine.overhead, tiles);
    for (const CodeSize::CodeletUse& use : program.actions[i]->code.codelets) {
      codelets.add(use, machine.overhead.vertex_code, tiles);
    }
  }
  for (std::size_t set = 0; set < control_statements.size(); ++set) {
    for (Count i = 0; i < program.tile_sets[set].size; ++i) {
      tiles[index(program.tile_sets[set].at(i))][Category::ControlCode] +=
          machine.overhead.control_code * control_statements[set];
    }
  }
  for (TileUsage& tile : tiles) {
    tile[Category::Stacks] = machine.overhead.stack;
  }
  return tiles;
}

}  // namespace tilesim
