#include "models/hardware/timeline.hpp"

#include "models/core/errors.hpp"

namespace tilesim::hardware {

Timeline::Timeline(const sc_core::sc_module_name& name, Hertz clock)
    : sc_module(name), m_time(clock) {
  SC_METHOD(run_due);
  sensitive << m_due;
}

Cycles Timeline::after(const sc_core::sc_time& delay) const {
  if (m_running && delay == sc_core::SC_ZERO_TIME) {
    return *m_running;
  }
  const sc_core::sc_time time = sc_core::sc_time_stamp() + delay;
  const Cycles cycle = m_time.cycle_at(time);
  return m_time.start_of(cycle) < time ? cycle + Cycles(1) : cycle;
}

void Timeline::at(Cycles cycle, std::function<void()> action) {
  m_actions[cycle].push_back(std::move(action));
  // While callbacks run, the next waking is arranged after the last. The past is an error at once.
  if (m_running ? cycle < *m_running : sc_core::sc_is_running()) {
    wake_at(cycle);
  }
}

void Timeline::wake_at(Cycles cycle) {
  const sc_core::sc_time time = m_time.start_of(cycle);
  ensure(time >= sc_core::sc_time_stamp(), "an event was posted into the past");
  m_due.notify(time - sc_core::sc_time_stamp());
}

void Timeline::run_due() {
  try {
    const Cycles cycle = now();
    m_running = cycle;
    while (!m_failure && !m_actions.empty() && m_actions.begin()->first <= cycle) {
      const auto due = m_actions.extract(m_actions.begin());
      for (const std::function<void()>& action : due.mapped()) {
        action();
      }
    }
    if (!m_failure && !m_actions.empty()) {
      wake_at(m_actions.begin()->first);
    }
  } catch (...) {
    fail(std::current_exception());
  }
  m_running.reset();
}

void Timeline::rethrow_failure() const {
  if (m_failure) {
    std::rethrow_exception(m_failure);
  }
}

}  // namespace tilesim::hardware
