#pragma once

#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "models/hardware/kernel.hpp"

namespace tilesim::hardware {

/// An event queue in cycles, on top of the SystemC kernel. Tiles run ahead on local clocks, so
/// everything that contends for a shared resource is scheduled here, at its true time.
class Timeline final : public sc_core::sc_module {
 public:
  Timeline(const sc_core::sc_module_name& name, Hertz clock);

  Cycles now() const { return m_running ? *m_running : m_time.cycle_at(sc_core::sc_time_stamp()); }

  /// The first cycle that starts no sooner than `delay` from now.
  Cycles after(const sc_core::sc_time& delay) const;

  /// Schedules a callback. Callbacks of one cycle run in the order in which they were scheduled.
  void at(Cycles cycle, std::function<void()> action);

  /// An event that never fires, for a finished process to wait on.
  const sc_core::sc_event& never() const { return m_never; }

  /// Stores a process's exception and ends the run. If it were thrown, the kernel would lose its
  /// type.
  void fail(std::exception_ptr failure) { m_failure = std::move(failure); }
  bool has_failed() const { return m_failure != nullptr; }
  void rethrow_failure() const;

 private:
  SC_HAS_PROCESS(Timeline);

  void run_due();
  void wake_at(Cycles cycle);

  TimeBase m_time;
  /// By cycle. Replicas act alike, so thousands of callbacks may share one.
  std::map<Cycles, std::vector<std::function<void()>>> m_actions;
  std::optional<Cycles> m_running;  ///< The cycle whose callbacks are being run, if any.
  sc_core::sc_event m_due;
  sc_core::sc_event m_never;
  std::exception_ptr m_failure;
};

}  // namespace tilesim::hardware
