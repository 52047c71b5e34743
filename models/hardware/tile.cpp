#include "models/hardware/tile.hpp"

#include "models/hardware/barrel.hpp"

namespace tilesim::hardware {

Tile::Tile(const sc_core::sc_module_name& name, TileId id, ChipContext& chip)
    : sc_module(name),
      m_id(id),
      m_chip(chip),
      m_cursor(chip.program),
      m_clock(chip.clocks.now[index(id)]),
      m_states(chip.clocks.spent[index(id)]),
      m_progress(chip.program.tile_sets.size()) {
  SC_METHOD(wake);
  sensitive << sync;
}

// Flattened, because calls between the small functions below would double the instruction count.
[[gnu::flatten]] void Tile::wake() {
  if (m_chip.timeline.has_failed()) {
    return;
  }
  try {
    if (m_waiting) {
      const Release* release = m_sync->release_of(m_waiting->sync);
      if (release == nullptr) {
        // Another set's sync woke this tile. That set may sync many more times, so wait for ours
        // alone.
        next_trigger(m_sync->event_of(m_waiting->sync.set));
        return;
      }
      if (!m_waiting->is_pause) {
        leave_sync(*m_waiting, *release);
      }
      m_waiting.reset();
    }
    run_ahead();
    if (!m_waiting) {
      next_trigger(m_chip.timeline.never());
    }
  } catch (...) {
    m_chip.timeline.fail(std::current_exception());
  }
}

void Tile::run_ahead() {
  const std::span<const DecodedStatement> statements = m_chip.statements;
  while (const std::optional<StatementId> id = m_cursor.next()) {
    const DecodedStatement& statement = statements[index(*id)];
    if (!statement.tiles.contains(m_id)) {
      continue;
    }
    if (statement.kind == StatementKind::Compute) {
      compute(*id, statement);
    } else if (reach_sync(*id, statement)) {
      return;
    }
  }
}

void Tile::compute(StatementId id, const DecodedStatement& statement) {
  const Cycles start = m_clock;
  const std::optional<Count> iteration = m_cursor.varying_iteration();
  const bool is_timed_anew = iteration && statement.action->work_varies;
  if (m_id == statement.tiles.first) [[unlikely]] {
    m_chip.ledger.count_run(id);
    if (statement.action->work_varies && !is_timed_anew) {
      m_chip.counters_of_varying(id).add(statement.action->counters);
    }
  }
  if (const Cycles* usual = statement.action->times.of(m_id)) {
    spend(id, TileState::Compute, is_timed_anew ? run_iteration(id, *iteration) : *usual);
    if (m_chip.memory) [[unlikely]] {
      m_chip.memory->compute_later(m_id, id, iteration.value_or(0));
    }
  }
  m_chip.ledger.report_compute(statement.set, m_progress[index(statement.set)].compute_sets++, id,
                               {start, m_clock});
}

[[gnu::noinline]] Cycles Tile::run_iteration(StatementId id, Count iteration) {
  const Program& program = m_chip.program;
  const auto launches = std::get<Compute>(program[program[id].action].content).on(m_id);
  return compute_set_cycles(launches, m_chip.machine.tile, m_chip.counters_of_varying(id),
                            iteration);
}

bool Tile::reach_marker(StatementId id, const DecodedStatement& statement) {
  if (statement.kind == StatementKind::FunctionReturn || !m_chip.pauses_at_calls) {
    return false;
  }
  const SyncPoint point{statement.set, m_progress[index(statement.set)].syncs++};
  m_sync->pause(point, id);
  m_waiting.emplace(Wait{{id, point}, nullptr, true});
  return true;
}

bool Tile::reach_sync(StatementId id, const DecodedStatement& statement) {
  if (statement.kind == StatementKind::FunctionEntry ||
      statement.kind == StatementKind::FunctionReturn) [[unlikely]] {
    return reach_marker(id, statement);
  }
  const SyncPoint point{statement.set, m_progress[index(statement.set)].syncs++};
  const Cycles* exchange_cycles =
      statement.kind == StatementKind::Exchange ? fabric->time_in(id, m_id) : nullptr;
  const bool waits = statement.kind == StatementKind::Barrier || exchange_cycles != nullptr ||
                     statement.action->times.of(m_id) != nullptr;
  m_sync->signal(point, id, m_clock, waits);
  if (waits) {
    m_waiting.emplace(Wait{{id, point}, exchange_cycles});
  }
  return waits;
}

void Tile::leave_sync(const Wait& wait, const Release& release) {
  const Cycles in_sync = release.time - release.last_arrival;
  spend(wait.statement, TileState::Idle, release.last_arrival - m_clock);
  spend(wait.statement, TileState::Sync, in_sync);
  if (wait.exchange_cycles != nullptr) {
    fabric->carry(wait.statement, wait.sync);
    spend(wait.statement, TileState::Exchange, *wait.exchange_cycles);
  } else if (release.end > release.time) {
    const TileState state = m_chip.statements[index(wait.statement)].transfer_state();
    spend(wait.statement, state, release.end - release.time);
  }
  const Cycles waited = release.last_arrival - release.own_last_arrival;
  m_chip.ledger.report_sync(wait.sync.set, wait.sync.number, wait.statement,
                            {m_clock - release.last_arrival, in_sync, waited});
  if (m_chip.recorder != nullptr) [[unlikely]] {
    m_chip.recorder->note_sync(
        wait.sync.set, {m_chip.address.number(), wait.statement, {release.last_arrival, m_clock}});
  }
}

void Tile::spend(StatementId statement, TileState state, Cycles cycles) {
  if (m_chip.recorder != nullptr) [[unlikely]] {
    m_chip.recorder->note_state(m_chip.address.number(), m_id,
                                {state, statement, {m_clock, m_clock + cycles}});
  }
  m_clock += cycles;
  // An unchecked sum is safe, since the clock would overflow first.
  m_states[state] = Cycles(m_states[state].count() + cycles.count());
}

}  // namespace tilesim::hardware
