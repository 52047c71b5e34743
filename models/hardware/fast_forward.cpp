#include "models/hardware/fast_forward.hpp"

namespace tilesim {
namespace {

/// `total` += `part` * `times`, for each counter that runs.
void add_counters(Profile& total, const Profile& part, Count times) {
  total.cycles += part.cycles * times;
  for (std::size_t tile = 0; tile < part.tiles.size(); ++tile) {
    total.tiles[tile].add(part.tiles[tile], times);
  }
  for (std::size_t step = 0; step < part.steps.size(); ++step) {
    total.steps[step].total += part.steps[step].total * times;
    total.steps[step].in_sync += part.steps[step].in_sync * times;
  }
  total.traffic.exchange_sent += part.traffic.exchange_sent * times;
  total.traffic.exchange_received += part.traffic.exchange_received * times;
}

}  // namespace

Count FastForward::observe(Snapshot now, Count left) {
  if (m_previous) {
    m_step_cycles = now.counters.cycles - m_previous->counters.cycles;
    if (left > 0 && now.lead == m_previous->lead) {
      m_one_step = std::move(now.counters);
      add_counters(m_one_step, m_previous->counters, -1);
      m_skipped = left;
      return left;
    }
  }
  m_previous = std::move(now);
  return 0;
}

void FastForward::complete(Profile& profile) const {
  add_counters(profile, m_one_step, m_skipped);
  profile.step_cycles = m_step_cycles.value_or(profile.cycles);
}

}  // namespace tilesim
