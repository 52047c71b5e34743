#include "models/hardware/chip.hpp"

#include <map>

#include <fmt/format.h>

#include "models/core/errors.hpp"
#include "models/core/wording.hpp"

namespace tilesim::hardware {

Chip::Chip(const sc_core::sc_module_name& name, const ChipContext& context, Options options)
    : sc_module(name),
      m_context(context),
      m_on_step(std::move(options.on_step)),
      m_sync("sync", context.machine, context.timeline, context.program.tile_sets,
             std::bind_front(&Chip::hold, this)),
      m_fabric("fabric", m_context),
      m_tiles(context.machine.tiles) {
  const Machine& machine = context.machine;
  ensure(machine.tiles > 0 && machine.tile.workers > 0, "a chip needs tiles, and a tile workers");
  Memories memories;
  if (options.memory_map != nullptr) {
    m_context.memory.emplace(context.program, *options.memory_map, machine.tile.workers,
                             context.address.replica);
    memories = std::bind_front(&Chip::memory, this);
  }
  if (!m_context.memory && context.recorder == nullptr) {
    m_calls.emplace(m_context, m_tiles);
  }
  if (context.loaded.has(StatementKind::GatewayTransfer)) {
    const bool is_attached = machine.remote.attached;
    host_link.emplace("host_link", m_context, m_sync, memories,
                      OffChipPort::Options{
                          .leads_outside = !is_attached || context.loaded.uses(Medium::Host),
                          .leads_to_memory = is_attached && context.loaded.uses(Medium::Remote)});
  }
  if (context.loaded.has(StatementKind::LinkTransfer)) {
    const bool is_alone = m_calls && context.address.chips_per_replica == 1 &&
                          context.lockstep.has_one_replica() &&
                          context.loaded.has_serial_link_transfers();
    link_port.emplace("link_port", m_context, m_sync, memories,
                      OffChipPort::Options{.is_alone = is_alone});
  }
  for (Count i = 0; i < machine.tiles; ++i) {
    const TileId id = options.build_order.empty() ? id_at<TileId>(i) : options.build_order[i];
    const std::string tile_name = fmt::format("tile{}", index(id));
    Tile& tile = m_tiles[index(id)].emplace(tile_name.c_str(), id, m_context);
    tile.sync(m_sync);
    tile.fabric(m_fabric);
  }
}

/// Destroys the newest tile first. SystemC searches its list of ports from the newest, so the other
/// order would take quadratic time.
Chip::~Chip() {
  while (!m_tiles.empty()) {
    m_tiles.pop_back();
  }
}

TileMemory& Chip::memory(TileId tile) {
  ensure(m_context.memory.has_value(), "tiles have no memory while values are off");
  return (*m_context.memory)[tile];
}

bool Chip::hold(StatementId statement, TileSetId set, const Release& release) {
  if (m_context.memory) {
    m_context.memory->catch_up();
  }
  const StatementKind kind = m_context.statements[index(statement)].kind;
  if (kind != StatementKind::FunctionEntry && kind != StatementKind::FunctionReturn) {
    m_context.ledger.count_run(statement);
  } else if (m_calls && kind == StatementKind::FunctionEntry) {
    m_calls->on_entry(statement);
  } else if (m_calls) {
    m_calls->on_return(statement);
  }
  if (kind == StatementKind::GatewayTransfer || kind == StatementKind::LinkTransfer) {
    (kind == StatementKind::LinkTransfer ? link_port : host_link)->start(statement, set, release);
    return true;
  }
  if (statement == m_context.program.step_sync) {
    m_on_step(release);
    return true;
  }
  return false;
}

void Chip::begin_step(const Release& release, Count skipped_turns) {
  for (std::size_t tile = 0; skipped_turns > 0 && tile < m_tiles.size(); ++tile) {
    m_tiles[tile]->cursor().skip_iterations(skipped_turns);
  }
  m_sync.resume(m_context.program[*m_context.program.step_sync].tiles, release);
}

void Chip::add_to(Profile& profile, Cycles time) const {
  for (const std::optional<Tile>& tile : m_tiles) {
    profile.tiles.push_back(tile->states());
    profile.tiles.back()[TileState::Idle] += time - tile->clock();
  }
  std::ranges::copy(m_context.varying_counters, std::back_inserter(profile.varying_counters));
  std::ranges::copy(m_context.ledger.statements(), std::back_inserter(profile.statements));
  profile.chip_cycles.push_back(latest_clock());
}

Cycles Chip::latest_clock() const {
  Cycles latest;
  for (const std::optional<Tile>& tile : m_tiles) {
    latest = std::max(latest, tile->clock());
  }
  return latest;
}

std::string Chip::awaited_at(const Tile::Wait& wait) const {
  const Program& program = m_context.program;
  const std::string& phase = program[wait.statement].phase;
  const std::optional<OffChipPort>& port =
      m_context.statements[index(wait.statement)].kind == StatementKind::LinkTransfer ? link_port
                                                                                      : host_link;
  if (const Count arrivals = m_sync.arrivals(wait.sync); arrivals > 0) {
    return fmt::format("sync {} of tile set {} (statement '{}'), which {} never reached",
                       wait.sync.number, index(wait.sync.set), phase,
                       counted(program[wait.sync.set].size - arrivals, "tile"));
  }
  const std::string outside = port ? port->awaited_by(wait.sync.set) : "";
  return fmt::format("{} (statement '{}')", outside.empty() ? "the other chips" : outside, phase);
}

std::vector<std::string> Chip::waits() const {
  std::map<std::string, std::vector<Count>> waiters;
  for (Count id = 0; id < std::ssize(m_tiles); ++id) {
    if (const std::optional<Tile::Wait>& wait = m_tiles[id]->waiting()) {
      waiters[awaited_at(*wait)].push_back(id);
    }
  }
  std::vector<std::string> texts;
  for (const auto& [awaited, tiles] : waiters) {
    texts.push_back(fmt::format("chip {} has {} from {} to {} waiting for {}",
                                m_context.address.number(), counted(std::ssize(tiles), "tile"),
                                tiles.front(), tiles.back(), awaited));
  }
  return texts;
}

}  // namespace tilesim::hardware
