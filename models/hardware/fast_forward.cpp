#include "models/hardware/fast_forward.hpp"

namespace tilesim::hardware {
namespace {

/// `total` += `part` * `times`, for each figure that grows as a run goes on.
void add_profile(Profile& total, const Profile& part, Count times) {
  total.cycles += part.cycles * times;
  for (std::size_t chip = 0; chip < part.chip_cycles.size(); ++chip) {
    total.chip_cycles[chip] += part.chip_cycles[chip] * times;
  }
  for (std::size_t tile = 0; tile < part.tiles.size(); ++tile) {
    total.tiles[tile].add(part.tiles[tile], times);
  }
  for (std::size_t statement = 0; statement < part.statements.size(); ++statement) {
    total.statements[statement].add(part.statements[statement], times);
  }
  total.counters.add(part.counters, times);
}

}  // namespace

Count FastForward::observe(Snapshot now, Count skippable) {
  const Count turns = m_kept ? now.turn - m_kept->turn : 0;
  if (m_kept) {
    m_step_cycles = Cycles((now.profile.cycles - m_kept->profile.cycles).count() / turns);
  }
  if (m_kept && now.pending_waits == m_kept->pending_waits) {
    const Cycles time = now.profile.cycles;
    m_period = std::move(now.profile);
    add_profile(*m_period, m_kept->profile, -1);
    m_periods_skipped = skippable / turns;
    m_skip = {time, m_period->cycles * m_periods_skipped, m_periods_skipped * turns};
    return m_skip.turns;
  }
  if (!m_kept || turns == m_keep_for) {
    m_keep_for *= m_kept ? 2 : 1;
    m_kept = std::move(now);
  }
  return 0;
}

void FastForward::complete(Profile& profile) const {
  if (m_period) {
    add_profile(profile, *m_period, m_periods_skipped);
  }
  profile.step_cycles = m_step_cycles.value_or(profile.step_cycles);
}

}  // namespace tilesim::hardware
