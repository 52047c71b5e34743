#include "models/hardware/recorder.hpp"

#include "tests/models/hardware/random_program.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {

TEST_CASE("Bins that widen hold what counting each cycle gives", "[hardware]") {
  FOR_SEEDS(dice, 50);
  Occupancy occupancy(2, 8);
  std::vector<std::pair<Count, Count>> busy;  // Row and cycle.
  for (Count reach = 2; reach < 300; reach += dice.between(1, 60)) {
    const Count row = dice.between(0, 1);
    const Count begin = dice.between(0, reach);
    const Count end = dice.between(begin, reach);
    occupancy.add(row, {Cycles(begin), Cycles(end)});
    for (Count cycle = begin; cycle < end; ++cycle) {
      busy.emplace_back(row, cycle);
    }
  }
  std::vector plain(2, std::vector<Cycles>(8));
  for (const auto& [row, cycle] : busy) {
    plain[row].at(cycle / occupancy.bin_cycles().count()) += Cycles(1);
  }
  CHECK(occupancy.of(0) == plain[0]);
  CHECK(occupancy.of(1) == plain[1]);
}

TEST_CASE("A trace adds up to the profile, and changes none of it", "[hardware]") {
  FOR_SEEDS(dice, 100);
  const Machine machine = random_machine(dice);
  const Program program = random_program(dice, machine);
  Recorder recorder({.tiles = machine.tiles, .chosen_tiles = {0}});
  const Profile profile = simulate({{&program, 1}}, machine, {.recorder = &recorder});
  REQUIRE(profile == simulate(program, machine));
  const Trace trace = std::move(recorder).finish();
  REQUIRE(trace.end_of_whole_run() == profile.cycles);
  if (!trace.skips.empty()) {
    return;
  }
  StateCycles in_bands;
  for (const Band& band : trace.bands) {
    std::ranges::for_each(band.bins, [&](const StateCycles& bin) { in_bands.add(bin); });
  }
  CHECK(in_bands == profile.all_tiles);

  StateCycles of_tile;
  for (const StateRun& run : trace.tiles.at(0)) {
    of_tile[run.state] += run.time.end - run.time.begin;
  }
  of_tile[TileState::Idle] = profile.cycles - of_tile.total();
  CHECK(of_tile == profile.tiles[0]);

  std::vector<StatementCycles> rest = profile.statements;
  for (const StatementRun& run : trace.statements) {
    rest[index(run.statement)].total -= run.time.end - run.time.begin;
  }
  CHECK(std::ranges::count(rest, Cycles(0), &StatementCycles::total) == std::ssize(rest));
}

TEST_CASE("A trace that is full says from when it is cut", "[hardware]") {
  Rig rig(gc200_with(2));
  rig.builder.repeat(10, [&] { rig.builder.barrier("meet"); });
  const Program program = rig.finish();
  Recorder recorder({.tiles = 2, .chosen_tiles = {1}, .most_runs = 3, .most_state_runs = 5});
  simulate({{&program, 1}}, rig.machine, {.recorder = &recorder});
  const Trace trace = std::move(recorder).finish();
  CHECK(trace.statements.size() == 3);
  CHECK(trace.cut_at == Cycles(3) * 78);
  CHECK(trace.tiles_cut_at == Cycles(5) * 78);
}

}  // namespace tilesim
