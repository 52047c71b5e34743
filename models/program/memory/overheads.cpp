#include "models/program/memory/overheads.hpp"

#include <algorithm>

namespace tilesim {
namespace {

/// Adds the code of so many steps of one action, apart from its codelets.
void add_code(const Action& action, Count steps, const OverheadParameters& sizes,
              std::vector<TileUsage>& tiles) {
  const bool computes = std::holds_alternative<Compute>(action.content);
  const Category category = computes ? Category::ControlCode : Category::ExchangeCode;
  const Bytes per_entry = (computes ? sizes.control_code : sizes.exchange_code) * steps;
  for (std::size_t tile = 0; tile < action.code.by_tile.size(); ++tile) {
    const CodeSize::OnTile& code = action.code.by_tile[tile];
    tiles[tile][Category::VertexState] += Bytes(code.vertex_state) * steps;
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
  std::vector<Count> control_steps(program.tile_sets.size());
  std::vector<Count> steps(program.actions.size());
  for (const Step& step : program.steps) {
    const auto& content = program[step.action].content;
    // Of a call, only the instruction that enters the function is code of its own.
    const bool has_code = step.is_mirror == std::holds_alternative<FunctionEntry>(content);
    if (has_code && (!only || step.owner == only)) {
      ++steps[index(step.action)];
      control_steps[index(step.tiles)] += std::holds_alternative<Compute>(content) ? 0 : 1;
    }
  }
  std::vector<TileUsage> tiles(machine.tiles);
  HeldCodelets codelets(machine.tiles);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i] == 0) {
      continue;
    }
    add_code(*program.actions[i], steps[i], machine.overhead, tiles);
    for (const CodeSize::CodeletUse& use : program.actions[i]->code.codelets) {
      codelets.add(use, machine.overhead.vertex_code, tiles);
    }
  }
  for (std::size_t set = 0; set < control_steps.size(); ++set) {
    for (Count i = 0; i < program.tile_sets[set].size; ++i) {
      tiles[index(program.tile_sets[set].at(i))][Category::ControlCode] +=
          machine.overhead.control_code * control_steps[set];
    }
  }
  for (TileUsage& tile : tiles) {
    tile[Category::Stacks] = machine.overhead.stack;
  }
  return tiles;
}

}  // namespace tilesim
