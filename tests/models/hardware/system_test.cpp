#include "models/hardware/system.hpp"

#include "models/hardware/kernel.hpp"
#include "tests/models/hardware/clocked_twin.hpp"
#include "tests/models/hardware/random_program.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

std::unique_ptr<Probe> task_of(Count cycles) {
  return std::make_unique<Probe>(Work{.phases = {{.supervisor = Cycles(cycles)}}});
}

Machine without_launch_costs(Count tiles) {
  Machine machine = gc200_with(tiles);
  machine.tile.launch_cycles = Cycles(0);
  return machine;
}

}  // namespace

TEST_CASE("The modules agree with their clock-by-clock twin", "[hardware]") {
  FOR_SEEDS(dice, 400);
  const Machine machine = random_machine(dice);
  const Program program = random_program(dice, machine);
  const Profile fast = simulate(program, machine);
  const Profile plain = run_clock_by_clock(program, machine);
  REQUIRE(fast.cycles == plain.cycles);
  CHECK(fast.tiles == plain.tiles);
  CHECK(fast.counters.traffic == plain.counters.traffic);
}

TEST_CASE("Counters add up over tiles, workers and turns", "[hardware]") {
  Rig rig(gc200_with(2));
  const Block block{
      .times = 2, .overhead = 3, .demand = {.loaded = 80, .arithmetic = 40, .matrix_macs = 64}};
  rig.builder.repeat(5, [&] {
    rig.launch(0, std::make_unique<Probe>(Work{.blocks = {block}}));
    rig.launch(1, std::make_unique<Probe>(Work{.phases = {{.workers = {{6, {block}}}}}}));
    rig.builder.barrier("sync");
  });
  const Counters counters = simulate(rig.finish(), rig.machine).counters;
  constexpr Count turns = Count{5} * (1 + 6) * 2;
  CHECK(counters.bundles == turns * (3 + 10));
  CHECK(counters.loaded == Bytes(turns * 80));
  CHECK(counters.vector_flops[index(MatrixMode::FloatToFloat)] == turns * 40 / 4);
  CHECK(counters.matrix_macs[index(MatrixMode::HalfToHalf)] == turns * 64);
  CHECK(counters.syncs == 5);
}

TEST_CASE("The order in which tiles are built changes nothing", "[hardware]") {
  FOR_SEEDS(dice, 100);
  const Machine machine = random_machine(dice);
  const Program program = random_program_with_transfers(dice, machine);
  const Profile in_order = simulate(program, machine);

  Recorder recorder({.tiles = machine.tiles});  // With a trace, each tile is a module.
  HardwareOptions options{.recorder = &recorder};
  for (const Count id : dice.permutation(machine.tiles)) {
    options.build_order.push_back(tile(id));
  }
  const Kernel kernel;
  const System system("shuffled", machine, {{&program, 1}}, options);
  Kernel::run();
  CHECK(system.profile() == in_order);
}

TEST_CASE("A 10-cycle task that starts at 0 ends at 10", "[hardware]") {
  Rig rig(without_launch_costs(1));
  rig.machine.sync.cycles = Cycles(0);
  rig.launch(0, task_of(10));
  rig.builder.barrier("end");
  CHECK(simulate(rig.finish(), rig.machine).cycles == Cycles(10));
}

TEST_CASE("A tile without traffic runs on past an exchange", "[hardware]") {
  Rig rig(without_launch_costs(3));
  rig.launch(0, task_of(100));
  Exchange exchange;
  exchange.add({.sender = tile(0), .payload = Bytes(40), .words = 10}, std::array{tile(1)});
  rig.builder.exchange("send", exchange);
  rig.launch(2, task_of(240));
  const Profile profile = simulate(rig.finish(), rig.machine);

  // A sync of 78, ten words, and a latency of 52 + 9 to the next column.
  CHECK(profile.cycles == Cycles(100 + 78 + 10 + 61));
  CHECK(profile.tiles[0][TileState::Exchange] == Cycles(10));
  CHECK(profile.tiles[1][TileState::Idle] == Cycles(100));
  CHECK(profile.tiles[1][TileState::Sync] == Cycles(78));
  CHECK(profile.tiles[2][TileState::Sync] == Cycles(0));
  CHECK(profile.statements == std::vector<StatementCycles>{{Cycles(100), {}, {}, 1},
                                                           {Cycles(149), Cycles(78), {}, 1},
                                                           {{}, {}, {}, 1}});
}

TEST_CASE("Disjoint tile sets run side by side", "[hardware]") {
  Rig rig(without_launch_costs(4));
  for (const Count first : {0, 2}) {
    rig.builder.run_on({tile(first), 2});
    rig.launch(first, task_of(1000 + first));
    rig.builder.barrier("end");
  }
  CHECK(simulate(rig.finish(), rig.machine).cycles == Cycles(1002 + 78));
}

TEST_CASE("Cycles convert to kernel time and back without drift", "[hardware]") {
  const Kernel kernel;
  const TimeBase time(Hertz(1'330'000'000));
  for (const Count cycle : Counts{0, 1, 2, 133, 999'999'999'999}) {
    CHECK(time.cycle_at(time.start_of(Cycles(cycle))) == Cycles(cycle));
  }
  CHECK(time.start_of(Cycles(1'330'000'000)).to_seconds() == 1);
}

}  // namespace tilesim
