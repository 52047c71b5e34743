#pragma once

#include <memory>

#include <systemc>

#include "models/core/units.hpp"

namespace tilesim::hardware {

/// A fresh SystemC kernel, so that one process can simulate again and again. Modules built while
/// it lives belong to it, and must be destroyed first. SystemC is not thread-safe.
class Kernel {
 public:
  Kernel();
  ~Kernel();
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

  /// Elaborates, and runs until no event is left.
  static void run();

 private:
  sc_core::sc_simcontext* m_previous;
  std::unique_ptr<sc_core::sc_simcontext> m_context;
};

/// Converts between cycles and SystemC time. Both directions count from time zero, so rounding
/// errors never accumulate.
class TimeBase {
 public:
  explicit TimeBase(Hertz clock) : m_clock(clock) {}

  /// The first whole picosecond of a cycle.
  sc_core::sc_time start_of(Cycles cycle) const;

  /// The cycle that is under way at a time.
  Cycles cycle_at(const sc_core::sc_time& time) const;

 private:
  Hertz m_clock;
};

}  // namespace tilesim::hardware
