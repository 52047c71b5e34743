#include "models/program/memory/overheads.hpp"

#include <algorithm>

namespace tilesim {
namespace {

void count_compute(const Compute& compute, Count steps, const OverheadParameters& sizes,
                   std::vector<std::vector<Codelet>>& codelets, std::vector<TileUsage>& tiles) {
  const Launch* previous = nullptr;
  for (const Launch& launch : compute.launches) {
    TileUsage& tile = tiles[index(launch.tile)];
    tile[Category::VertexState] += launch.vertex->state_bytes() * steps;
    if (previous == nullptr || previous->tile != launch.tile) {
      tile[Category::ControlCode] += sizes.control_code * steps;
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

void count_messages(const Exchange& exchange, Count steps, const OverheadParameters& sizes,
                    std::vector<TileUsage>& tiles) {
  const Bytes code = sizes.exchange_code * steps;
  for (const Message& message : exchange.messages()) {
    tiles[index(message.sender)][Category::ExchangeCode] += code;
    for (const TileId receiver : exchange.receivers(message)) {
      tiles[index(receiver)][Category::ExchangeCode] += code;
    }
  }
}

}  // namespace

std::vector<TileUsage> count_overheads(const Program& program, const Machine& machine,
                                       std::optional<OwnerId> only) {
  std::vector<TileUsage> tiles(machine.tiles);
  std::vector<std::vector<Codelet>> codelets(machine.tiles);
  std::vector<Count> syncs(program.tile_sets.size());
  std::vector<Count> steps(program.actions.size());
  for (const Step& step : program.steps) {
    if (only && step.owner != only) {
      continue;
    }
    ++steps[index(step.action)];
    syncs[index(step.tiles)] +=
        std::holds_alternative<Compute>(program[step.action].content) ? 0 : 1;
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i] == 0) {
      continue;
    }
    if (const auto* compute = std::get_if<Compute>(&program.actions[i].content)) {
      count_compute(*compute, steps[i], machine.overhead, codelets, tiles);
    } else if (const auto* exchange = std::get_if<Exchange>(&program.actions[i].content)) {
      count_messages(*exchange, steps[i], machine.overhead, tiles);
    } else {
      for_each_access(program.actions[i], [&](TileId tile, const Region&, Access) {
        tiles[index(tile)][Category::ExchangeCode] += machine.overhead.exchange_code * steps[i];
      });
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
