#include "tests/bench/clocked_floor.hpp"

#include <chrono>
#include <deque>

#include "models/hardware/kernel.hpp"
#include "sim/input/machines.hpp"

namespace tilesim {
namespace {

class ClockedTile : public sc_core::sc_module {
 public:
  ClockedTile(const sc_core::sc_module_name& name, const sc_core::sc_clock& clock, Count& wakings)
      : sc_module(name), m_wakings(wakings) {
    SC_METHOD(wake);
    sensitive << clock.posedge_event();
  }

 private:
  SC_HAS_PROCESS(ClockedTile);

  void wake() { ++m_wakings; }

  Count& m_wakings;
};

double clocked_rate(Count tiles) {
  constexpr double cycles = 10'000;
  const hardware::Kernel kernel;
  const sc_core::sc_clock clock("clock", 1, sc_core::SC_NS);
  Count wakings = 0;
  std::deque<ClockedTile> modules;
  for (Count i = 0; i < tiles; ++i) {
    modules.emplace_back(sc_core::sc_gen_unique_name("tile"), clock, wakings);
  }
  const auto start = std::chrono::steady_clock::now();
  sc_core::sc_start(clock.period() * cycles);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  return static_cast<double>(wakings) / seconds.count();
}

}  // namespace

double clocked_floor() {
  const Count tiles = input::load_machine(input::default_machine).machine.tiles;
  return std::max({clocked_rate(tiles), clocked_rate(tiles), clocked_rate(tiles)});
}

}  // namespace tilesim
