#include "models/hardware/fast_forward.hpp"

#include <cstdlib>
#include <utility>

#include "models/hardware/add_each.hpp"

namespace tilesim::hardware {
namespace {

/// `total` += `part` * `times`, for each figure that grows as a run goes on.
void add_profile(Profile& total, const Profile& part, Count times) {
  total.cycles += part.cycles * times;
  for (std::size_t chip = 0; chip < part.chip_cycles.size(); ++chip) {
    total.chip_cycles[chip] += part.chip_cycles[chip] * times;
  }
  add_each(total.tiles, part.tiles, times);
  add_each(total.statements, part.statements, times);
  add_each(total.varying_counters, part.varying_counters, times);
}

}  // namespace

bool FastForward::watches_step(Count turn) const {
  const auto [step, offset] = std::div(turn, m_timetable.period());
  const Interval steady = m_timetable.steady_steps();
  return !m_over_steps.is_over && offset == 0 && step >= steady.begin && step <= steady.end;
}

bool FastForward::watches_micro_batch(Count turn) const {
  const Count step = turn / m_timetable.period();
  const Interval full = m_timetable.full_turns(step);
  return m_may_skip && !(step == m_step && m_within_step.is_over) && turn >= full.begin &&
         turn < full.end && (turn - full.begin) % m_timetable.stride == 0;
}

Count FastForward::observe(Snapshot now) {
  const Cycles at = now.profile.cycles;
  const Cycles before = skipped_cycles();
  const Count period = m_timetable.period();
  if (m_skipped) {
    add_profile(now.profile, *m_skipped, 1);
  }
  if (watches_step(now.turn)) {
    if (const std::optional<Snapshot>& kept = m_over_steps.kept) {
      const Count steps = (now.turn - kept->turn) / period;
      m_step_cycles = Cycles((now.profile.cycles - kept->profile.cycles).count() / steps);
    }
    const Count last = std::min(m_timetable.steady_steps().end * period, m_timetable.turns() - 1);
    if (const Count turns = advance(m_over_steps, now, m_may_skip ? last : now.turn); turns > 0) {
      m_skips.push_back({at, skipped_cycles() - before, turns / period, "step"});
      return turns;
    }
  }
  if (!watches_micro_batch(now.turn)) {
    return 0;
  }
  if (const Count step = now.turn / period; std::exchange(m_step, step) != step) {
    m_within_step = {};
  }
  const Count turns = advance(m_within_step, now, m_timetable.full_turns(m_step).end);
  if (turns > 0) {
    m_skips.push_back({at, skipped_cycles() - before, turns, "turn"});
  }
  return turns;
}

Count FastForward::advance(Search& search, const Snapshot& now, Count last_turn) {
  if (!search.kept || now.pending_waits != search.kept->pending_waits) {
    if (!search.kept || ++search.seen == search.keep_for) {
      search = {.kept = now, .keep_for = search.kept ? 2 * search.keep_for : 1};
    }
    return 0;
  }
  search.is_over = true;
  Profile period = now.profile;
  add_profile(period, search.kept->profile, -1);
  if (!m_skipped) {
    m_skipped = period;
    add_profile(*m_skipped, period, -1);  // Zeros, of the right sizes.
  }
  const Count turns = now.turn - search.kept->turn;
  const Count periods = (last_turn - now.turn) / turns;
  add_profile(*m_skipped, period, periods);
  return periods * turns;
}

void FastForward::complete(Profile& profile) const {
  if (m_skipped) {
    add_profile(profile, *m_skipped, 1);
  }
  profile.step_cycles = m_step_cycles.value_or(profile.step_cycles);
}

}  // namespace tilesim::hardware
