#include <deque>

#include <benchmark/benchmark.h>

#include "models/compiler/builder/builder.hpp"
#include "models/hardware/kernel.hpp"
#include "models/kernels/elementwise.hpp"
#include "sim/input/machines.hpp"
#include "sim/run/simulate.hpp"
#include "tests/support/namespaces.hpp"

namespace tilesim {
namespace {

constexpr Count turns = 10'000;

void count_tile_steps(benchmark::State& state, Count tiles) {
  state.counters["tile_steps"] = {static_cast<double>(turns * tiles),
                                  benchmark::Counter::kIsIterationInvariantRate};
}

/// The least that a tile module can do: hand its local time to a barrier, once a turn.
class BareTile : public sc_core::sc_module {
 public:
  struct Barrier {
    Count tiles = 0;
    Count arrivals = 0;
    sc_core::sc_event released{};
  };

  BareTile(const sc_core::sc_module_name& name, Barrier& barrier)
      : sc_module(name), m_barrier(barrier) {
    SC_METHOD(arrive);
    sensitive << barrier.released;
  }

 private:
  SC_HAS_PROCESS(BareTile);

  void arrive() {
    if (m_turns_left-- > 0 && ++m_barrier.arrivals == m_barrier.tiles) {
      m_barrier.arrivals = 0;
      m_barrier.released.notify(1, sc_core::SC_NS);
    }
  }

  Barrier& m_barrier;
  Count m_turns_left = turns;
};

/// The yardstick: what SystemC alone allows on this computer.
void bare_barrier(benchmark::State& state) {
  const Count tiles = load_machine("gc200").machine.tiles;
  while (state.KeepRunning()) {
    const Kernel kernel;
    BareTile::Barrier barrier{tiles};
    std::deque<BareTile> modules;
    for (Count i = 0; i < tiles; ++i) {
      modules.emplace_back(sc_core::sc_gen_unique_name("tile"), barrier);
    }
    Kernel::run();
  }
  count_tile_steps(state, tiles);
}

/// Every tile runs a vertex of its own length, and then waits for the others. One turn of that is
/// a tile-step. The time includes building the hardware.
void compute_and_sync(benchmark::State& state) {
  const Machine machine = load_machine("gc200").machine;
  Builder builder(machine);
  const StorageId storage = builder.tensor_storage("data");
  builder.repeat(turns, [&] {
    std::vector<Launch> launches;
    for (Count i = 0; i < machine.tiles; ++i) {
      const auto tile = id_at<TileId>(i);
      const Region all{builder.add_variable(tile, ElementType::Float, i + 1, storage), 0, i + 1};
      launches.push_back({tile, make_vertex(FillTask{all})});
    }
    builder.compute("compute", std::move(launches));
    builder.barrier("sync");
  });
  const Program program = std::move(builder).finish();

  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(simulate(Deployment{{&program, 1}}, machine));
  }
  count_tile_steps(state, machine.tiles);
}

BENCHMARK(bare_barrier)->Unit(benchmark::kMillisecond);
BENCHMARK(compute_and_sync)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tilesim
