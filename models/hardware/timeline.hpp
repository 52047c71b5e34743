#pragma once

#include <exception>
#include <functional>
#include <map>

#include "models/hardware/kernel.hpp"

namespace tilesim {

/// The kernel's events, counted in cycles. All that contends meets here, at its true time.
class Timeline final : public sc_core::sc_module {
 public:
  Timeline(const sc_core::sc_module_name& name, Hertz clock);

  Cycles now() const { return m_time.cycle_at(sc_core::sc_time_stamp()); }

  /// The first cycle that starts no sooner than `delay` from now.
  Cycles after(const sc_core::sc_time& delay) const;

  /// Actions of one cycle run in the order in which they were given.
  void at(Cycles cycle, std::function<void()> action);

  /// For a process that has ended.
  const sc_core::sc_event& never() const { return m_never; }

  /// The kernel would flatten an exception, so a process leaves it here, and the run ends.
  void fail(std::exception_ptr failure) { m_failure = std::move(failure); }
  bool has_failed() const { return m_failure != nullptr; }
  void rethrow_failure() const;

 private:
  SC_HAS_PROCESS(Timeline);

  void run_due();
  void wake_at(Cycles cycle);

  TimeBase m_time;
  std::multimap<Cycles, std::function<void()>> m_actions;
  sc_core::sc_event m_due;
  sc_core::sc_event m_never;
  std::exception_ptr m_failure;
};

}  // namespace tilesim
