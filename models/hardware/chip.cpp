#include "models/hardware/chip.hpp"

#include <map>

#include <fmt/format.h>

#include "models/core/errors.hpp"
#include "models/core/wording.hpp"
#include "models/hardware/sync_order.hpp"

namespace tilesim::hardware {
namespace {

/// A set that reaches past the chip can never sync. Only separate tiles show that deadlock.
bool has_sets_within_chip(const ChipContext& chip) {
  return std::ranges::all_of(chip.program.tile_sets, [&](const TileSet& set) {
    return index(set.first) + set.size <= chip.machine.tiles;
  });
}

}  // namespace

Chip::Chip(const sc_core::sc_module_name& name, const ChipContext& context, Options options)
    : sc_module(name),
      m_context(context),
      m_on_step(std::move(options.on_step)),
      m_sync("sync", context.machine, context.timeline, context.program.tile_sets,
             std::bind_front(&Chip::hold, this)),
      m_fabric("fabric", m_context) {
  const Machine& machine = context.machine;
  ensure(machine.tiles > 0 && machine.tile.workers > 0, "a chip needs tiles, and a tile workers");
  if (options.memory_map != nullptr) {
    m_context.memory.emplace(context.program, *options.memory_map, machine.tile.workers,
                             context.address.replica);
  }
  if (is_only_timed() && has_sets_within_chip(context) && has_serial_transfers(context.loaded)) {
    m_array.emplace("tiles", m_context).sync(m_sync);
  }
  add_ports();
  if (!m_array) {
    add_tiles(options.build_order);
  }
}

void Chip::add_tiles(std::span<const TileId> build_order) {
  if (is_only_timed() && may_pause_at_calls(m_context.loaded)) {
    m_context.pauses_at_calls = true;
    m_call_runner.emplace(m_context);
  }
  m_tiles = std::vector<std::optional<Tile>>(m_context.machine.tiles);
  for (Count i = 0; i < std::ssize(m_tiles); ++i) {
    const TileId id = build_order.empty() ? id_at<TileId>(i) : build_order[i];
    const std::string tile_name = fmt::format("tile{}", index(id));
    Tile& tile = m_tiles[index(id)].emplace(tile_name.c_str(), id, m_context);
    tile.sync(m_sync);
    tile.fabric(m_fabric);
  }
}

void Chip::add_ports() {
  const LoadedProgram& loaded = m_context.loaded;
  const Memories memories =
      m_context.memory ? Memories(std::bind_front(&Chip::memory, this)) : nullptr;
  if (loaded.has(StatementKind::GatewayTransfer)) {
    const bool is_attached = m_context.machine.remote.attached;
    host_link.emplace(
        "host_link", m_context, m_sync, memories,
        OffChipPort::Options{.leads_outside = !is_attached || loaded.uses(Medium::Host),
                             .leads_to_memory = is_attached && loaded.uses(Medium::Remote)});
  }
  if (loaded.has(StatementKind::LinkTransfer)) {
    const bool is_alone = is_only_timed() && m_context.address.chips_per_replica == 1 &&
                          m_context.lockstep.has_one_replica() &&
                          (m_array || loaded.has_serial_link_transfers());
    link_port.emplace("link_port", m_context, m_sync, memories,
                      OffChipPort::Options{.is_alone = is_alone});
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
  const DecodedStatement& decoded = m_context.statements[index(statement)];
  if (decoded.kind == StatementKind::FunctionEntry) {
    run_call(statement);
    return false;
  }
  m_context.ledger.count_run(statement);
  if (decoded.is_transfer()) {
    const bool is_on_links = decoded.kind == StatementKind::LinkTransfer;
    (is_on_links ? link_port : host_link)->start(statement, set, release);
    return true;
  }
  if (statement == m_context.program.step_sync) {
    m_on_step(release);
    return true;
  }
  return false;
}

void Chip::run_call(StatementId entry) {
  const TileSet set = m_context.statements[index(entry)].tiles;
  const std::span tiles = std::span(m_tiles).subspan(index(set.first), set.size);
  m_call_runner->call(entry, tiles.front()->cursor());
  for (std::optional<Tile>& tile : tiles.subspan(1)) {
    tile->cursor().leave_function();
  }
}

void Chip::begin_step(const Release& release, Count skipped_turns) {
  if (m_array) {
    m_array->cursor().skip_iterations(skipped_turns);
  }
  for (std::size_t tile = 0; skipped_turns > 0 && tile < m_tiles.size(); ++tile) {
    m_tiles[tile]->cursor().skip_iterations(skipped_turns);
  }
  m_sync.resume(m_context.program[*m_context.program.step_sync].tiles, release);
}

void Chip::settle() {
  if (m_array) {
    m_array->settle();
  }
}

void Chip::add_to(Profile& profile, Cycles time) const {
  const TileClocks& clocks = m_context.clocks;
  for (std::size_t tile = 0; tile < clocks.now.size(); ++tile) {
    profile.tiles.push_back(clocks.spent[tile]);
    profile.tiles.back()[TileState::Idle] += time - clocks.now[tile];
  }
  std::ranges::copy(m_context.varying_counters, std::back_inserter(profile.varying_counters));
  std::ranges::copy(m_context.ledger.statements(), std::back_inserter(profile.statements));
  profile.chip_cycles.push_back(latest_clock());
}

Cycles Chip::latest_clock() const {
  return std::ranges::max(m_context.clocks.now);
}

std::string Chip::awaited_at(const SyncWait& wait) const {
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
  if (m_array && m_array->waiting()) {
    const SyncWait& wait = *m_array->waiting();
    std::vector<Count>& tiles = waiters[awaited_at(wait)];
    m_context.statements[index(wait.statement)].for_each_waiting_tile(
        [&](Count tile) { tiles.push_back(tile); });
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
