#include "models/hardware/chip.hpp"

#include <map>

#include <fmt/format.h>

#include "models/core/errors.hpp"
#include "models/core/wording.hpp"

namespace tilesim {

Chip::Chip(const sc_core::sc_module_name& name, const Machine& machine, const Program& program,
           const HardwareOptions& options)
    : sc_module(name),
      m_context{machine, program, decode_steps(program, machine.tile), StepLedger(program),
                nullptr},
      m_sync("sync", machine, program.tile_sets),
      m_fabric("fabric", machine, program),
      m_tiles(machine.tiles) {
  ensure(machine.tiles > 0 && machine.tile.workers > 0, "a chip needs tiles, and a tile workers");
  for (Count i = 0; i < machine.tiles; ++i) {
    const TileId id = options.build_order.empty() ? id_at<TileId>(i) : options.build_order.at(i);
    std::unique_ptr<TileMemory> memory;
    if (const Allocation* allocation = options.allocation) {
      memory = std::make_unique<TileMemory>(id, allocation->tiles[index(id)].data,
                                            program.variables, allocation->addresses);
    }
    const std::string tile_name = fmt::format("tile{}", index(id));
    Tile& tile = m_tiles[index(id)].emplace(tile_name.c_str(), id, m_context, std::move(memory));
    tile.sync(m_sync);
    tile.fabric(m_fabric);
    if (tile.memory() != nullptr) {
      m_fabric.attach(id, *tile.memory());
    }
  }
}

/// SystemC searches its lists from the newest entry, so the other order would take quadratic time.
Chip::~Chip() {
  while (!m_tiles.empty()) {
    m_tiles.pop_back();
  }
}

TileMemory& Chip::memory(TileId tile) {
  TileMemory* memory = m_tiles.at(index(tile))->memory();
  ensure(memory != nullptr, "tiles have no memory while values are off");
  return *memory;
}

/// The kernel returns quietly when events run out, whether or not the program has ended.
void Chip::require_finished() const {
  if (m_context.failure) {
    std::rethrow_exception(m_context.failure);
  }
  std::map<std::string, std::vector<Count>> waiters;
  for (Count id = 0; id < std::ssize(m_tiles); ++id) {
    if (const std::optional<Tile::Wait>& wait = m_tiles[id]->waiting()) {
      const Count missing = m_context.program[wait->sync.set].size - m_sync.arrivals(wait->sync);
      waiters[fmt::format("sync {} of tile set {} (step '{}'), which {} never reached",
                          wait->sync.number, index(wait->sync.set),
                          m_context.program[wait->step].phase, counted(missing, "tile"))]
          .push_back(id);
    }
  }
  std::string message;
  for (const auto& [awaited, tiles] : waiters) {
    message += fmt::format("; {} from {} to {} waiting for {}", counted(std::ssize(tiles), "tile"),
                           tiles.front(), tiles.back(), awaited);
  }
  if (!waiters.empty()) {
    throw InternalError(fmt::format("deadlock on {}{}", name(), message));
  }
}

Profile Chip::profile() const {
  require_finished();
  Profile profile{{}, {}, {}, m_context.ledger.steps(), m_fabric.traffic()};
  for (const std::optional<Tile>& tile : m_tiles) {
    profile.cycles = std::max(profile.cycles, tile->clock());
  }
  for (const std::optional<Tile>& tile : m_tiles) {
    StateCycles states = tile->states();
    states[TileState::Idle] += profile.cycles - tile->clock();
    Cycles sum;
    for (std::size_t state = 0; state < states.cycles.size(); ++state) {
      ensure(states.cycles.at(state) >= Cycles(0), "a tile spent negative cycles");
      sum += states.cycles.at(state);
      profile.all_tiles.cycles.at(state) += states.cycles.at(state);
    }
    ensure(sum == profile.cycles, "a tile's cycles do not add up to the run's");
    profile.tiles.push_back(states);
  }
  return profile;
}

}  // namespace tilesim
