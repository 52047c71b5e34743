#include "models/memory/overheads.hpp"

#include <algorithm>

namespace tilesim {
namespace {

void count_compute(const Compute& compute, const OverheadParameters& sizes,
                   std::vector<std::vector<Codelet>>& codelets, std::vector<TileUsage>& tiles) {
  const Launch* previous = nullptr;
  for (const Launch& launch : compute.launches) {
    TileUsage& tile = tiles[index(launch.tile)];
    tile[Category::VertexState] += launch.vertex->state_bytes();
    if (previous == nullptr || previous->tile != launch.tile) {
      tile[Category::ControlCode] += sizes.control_code;
    }
    std::vector<Codelet>& held = codelets[index(launch.tile)];
    const Codelet codelet = launch.vertex->codelet();
    if (std::ranges::find(held, codelet) == held.end()) {
      held.push_back(codelet);
      tile[Category::VertexCode] += sizes.vertex_code;
    }
    previous = &launch;
  }
}

void count_messages(const Exchange& exchange, const OverheadParameters& sizes,
                    std::vector<TileUsage>& tiles) {
  for (const Message& message : exchange.messages()) {
    tiles[index(message.sender)][Category::ExchangeCode] += sizes.exchange_code;
    for (const TileId receiver : exchange.receivers(message)) {
      tiles[index(receiver)][Category::ExchangeCode] += sizes.exchange_code;
    }
  }
}

}  // namespace

std::vector<TileUsage> count_overheads(const Program& program, const Machine& machine) {
  std::vector<TileUsage> tiles(machine.tiles);
  std::vector<std::vector<Codelet>> codelets(machine.tiles);
  std::vector<Count> syncs(program.tile_sets.size());
  for (const Step& step : program.steps) {
    if (const auto* compute = std::get_if<Compute>(&step.action)) {
      count_compute(*compute, machine.overhead, codelets, tiles);
      continue;
    }
    ++syncs[index(step.tiles)];
    if (const auto* exchange = std::get_if<Exchange>(&step.action)) {
      count_messages(*exchange, machine.overhead, tiles);
    }
  }
  for (std::size_t set = 0; set < syncs.size(); ++set) {
    for (Count i = 0; i < program.tile_sets[set].size; ++i) {
      tiles[index(program.tile_sets[set].at(i))][Category::ControlCode] +=
          machine.overhead.control_code * syncs[set];
    }
  }
  for (TileUsage& tile : tiles) {
    tile[Category::Stacks] = machine.overhead.stack;
  }
  return tiles;
}

}  // namespace tilesim
