#include "models/hardware/tile_array.hpp"

namespace tilesim::hardware {

TileArray::TileArray(const sc_core::sc_module_name& name, ChipContext& chip)
    : sc_module(name), m_chip(chip), m_cursor(chip.program), m_runner(chip) {
  SC_METHOD(wake);
  sensitive << sync;
}

void TileArray::wake() {
  if (m_chip.timeline.has_failed()) {
    return;
  }
  try {
    if (m_waiting) {
      m_runner.leave_sync(m_waiting->statement, *sync->release_of(m_waiting->sync));
      m_waiting.reset();
    }
    run_ahead();
  } catch (...) {
    m_chip.timeline.fail(std::current_exception());
  }
}

void TileArray::run_ahead() {
  const std::optional<StatementId> id = m_runner.run(m_cursor);
  if (!id) {
    settle();
    return;
  }
  m_waiting = {*id, {m_chip.statements[index(*id)].set, m_syncs++}};
  sync->signal_for_all(m_waiting->sync, *id, m_runner.latest_clock(*id));
}

}  // namespace tilesim::hardware
