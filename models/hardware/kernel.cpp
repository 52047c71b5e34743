#include "models/hardware/kernel.hpp"

#include <cstdlib>
#include <tuple>

#include "models/core/errors.hpp"

namespace tilesim::hardware {

Kernel::Kernel() : m_previous(sc_core::sc_curr_simcontext) {
  // The library offers no other way to keep its banner off the terminal.
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 0);
  m_context = std::make_unique<sc_core::sc_simcontext>();
  sc_core::sc_curr_simcontext = m_context.get();
  sc_core::sc_default_global_context = m_context.get();
}

Kernel::~Kernel() {
  // SystemC frees a context's processes in quadratic time: minutes, for 64 chips. So a large
  // context is abandoned, at some 600 bytes a tile.
  constexpr std::size_t most_processes_freed = 1024;
  if (sc_core::sc_get_top_level_objects(m_context.get()).size() > most_processes_freed) {
    std::ignore = m_context.release();
  }
  m_context.reset();
  sc_core::sc_curr_simcontext = m_previous;
  sc_core::sc_default_global_context = m_previous;
}

void Kernel::run() {
  sc_core::sc_start();
}

sc_core::sc_time TimeBase::start_of(Cycles cycle) const {
  const __int128_t clock = m_clock.count();
  const __int128_t picoseconds =
      (static_cast<__int128_t>(cycle.count()) * picoseconds_per_second + clock - 1) / clock;
  if (picoseconds > INT64_MAX) {
    throw InputError("the run lasts over 100 simulated days, past the kernel's 64-bit time",
                     "use a smaller workload or a faster machine");
  }
  return sc_core::sc_time::from_value(static_cast<sc_dt::uint64>(picoseconds));
}

Cycles TimeBase::cycle_at(const sc_core::sc_time& time) const {
  return Cycles(scaled(static_cast<Count>(time.value()), m_clock.count(), picoseconds_per_second));
}

}  // namespace tilesim::hardware

/// Debian's library has a `main` that calls this. Ours replaces that `main`, but the linker still
/// wants the symbol. It is weak, so that a program may have a real one.
extern "C" __attribute__((weak)) int sc_main(int /*argc*/, char* /*argv*/[]) {
  return EXIT_FAILURE;
}
