#include "models/hardware/chip.hpp"

#include <map>
#include <numeric>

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
  if (program.step_sync) {
    m_sync.observe([this](const Release& release) { on_release(release); });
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
  memory->bind({});
  return *memory;
}

Profile Chip::counters() const {
  Profile counters;
  counters.steps = m_context.ledger.steps();
  counters.traffic = m_fabric.traffic();
  for (const std::optional<Tile>& tile : m_tiles) {
    counters.tiles.push_back(tile->states());
  }
  return counters;
}

/// When a step begins, every tile waits at its sync, so the chip can be seen and moved as a whole.
void Chip::on_release(const Release& release) {
  if (!std::ranges::all_of(m_tiles, [&](const std::optional<Tile>& tile) {
        return tile->waiting() && tile->waiting()->step == m_context.program.step_sync;
      })) {
    return;
  }
  FastForward::Snapshot now{{}, counters()};
  now.counters.cycles = release.time;
  for (const std::optional<Tile>& tile : m_tiles) {
    now.lead.push_back(release.time - tile->clock());
  }
  Tile& first = *m_tiles.front();
  const Count skippable = first.memory() == nullptr ? first.cursor().iterations_left() : 0;
  const Count skipped = m_fast_forward.observe(std::move(now), skippable);
  for (std::optional<Tile>& tile : m_tiles) {
    tile->cursor().skip_iterations(skipped);
  }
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
  Profile profile = counters();
  for (const std::optional<Tile>& tile : m_tiles) {
    profile.cycles = std::max(profile.cycles, tile->clock());
  }
  for (std::size_t id = 0; id < m_tiles.size(); ++id) {
    profile.tiles[id][TileState::Idle] += profile.cycles - m_tiles[id]->clock();
  }
  m_fast_forward.complete(profile);
  for (const StateCycles& states : profile.tiles) {
    ensure(std::ranges::min(states.cycles) >= Cycles(0), "a tile spent negative cycles");
    ensure(std::accumulate(states.cycles.begin(), states.cycles.end(), Cycles(0)) == profile.cycles,
           "a tile's cycles do not add up to the run's");
    profile.all_tiles.add(states);
  }
  return profile;
}

}  // namespace tilesim
