#include "models/hardware/tile.hpp"

#include "models/hardware/barrel.hpp"

namespace tilesim {

Tile::Tile(const sc_core::sc_module_name& name, TileId id, ChipContext& chip,
           std::optional<TileMemory> memory)
    : sc_module(name),
      m_id(id),
      m_chip(chip),
      m_cursor(chip.program),
      m_progress(chip.program.tile_sets.size()),
      m_memory(std::move(memory)) {
  SC_METHOD(wake);
  sensitive << sync;
}

void Tile::wake() {
  if (m_chip.failure) {
    return;
  }
  try {
    if (m_waiting) {
      const Release* release = sync->release_of(m_waiting->sync);
      if (release == nullptr) {
        return;
      }
      leave_sync(*m_waiting, *release);
      m_waiting.reset();
    }
    run_ahead();
  } catch (...) {
    m_chip.failure = std::current_exception();
  }
}

void Tile::run_ahead() {
  while (!m_waiting) {
    const std::optional<StepId> id = m_cursor.next();
    if (!id) {
      return;
    }
    const Step& step = m_chip.program[*id];
    if (!m_chip.program[step.tiles].contains(m_id)) {
      continue;
    }
    if (const auto* compute_set = std::get_if<Compute>(&step.action)) {
      const Cycles start = m_clock;
      compute(*id, *compute_set);
      report(step.tiles, *id, start);
    } else {
      reach_sync(*id, step);
    }
  }
}

void Tile::compute(StepId id, const Compute& compute_set) {
  const std::optional<Cycles> usual = m_chip.compute_times.of(id, m_id);
  if (!usual) {
    return;
  }
  const TileParameters& parameters = m_chip.machine.tile;
  const Count iteration = m_cursor.varying_iteration().value_or(0);
  spend(TileState::Compute,
        iteration == 0 ? *usual : compute_set_cycles(compute_set.on(m_id), parameters, iteration));
  if (m_memory) {
    for (const Launch& launch : compute_set.on(m_id)) {
      launch.vertex->run(*m_memory, {parameters.workers, iteration});
    }
  }
}

void Tile::reach_sync(StepId id, const Step& step) {
  const SyncPoint point{step.tiles, m_progress[index(step.tiles)].syncs++};
  const std::optional<Cycles> exchange_cycles =
      std::holds_alternative<Barrier>(step.action) ? Cycles(0) : fabric->time_in(id, m_id);
  sync->signal(point, m_clock, exchange_cycles.has_value());
  if (exchange_cycles) {
    m_waiting = {id, point, *exchange_cycles};
  } else {
    report(step.tiles, id, m_clock);
  }
}

void Tile::leave_sync(const Wait& wait, const Release& release) {
  const Cycles arrival = m_clock;
  const Cycles in_sync = release.time - release.last_arrival;
  spend(TileState::Idle, release.last_arrival - arrival);
  spend(TileState::Sync, in_sync);
  if (std::holds_alternative<Exchange>(m_chip.program[wait.step].action)) {
    fabric->carry(wait.step, wait.sync);
    spend(TileState::Exchange, wait.exchange_cycles);
  }
  report(wait.sync.set, wait.step, arrival, in_sync);
}

void Tile::spend(TileState state, Cycles cycles) {
  m_states[state] += cycles;
  m_clock += cycles;
}

void Tile::report(TileSetId set, StepId id, Cycles start, Cycles in_sync) {
  m_chip.ledger.report(set, m_progress[index(set)].steps++, id, {start, m_clock, in_sync});
}

}  // namespace tilesim
