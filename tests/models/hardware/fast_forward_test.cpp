#include "models/hardware/fast_forward.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

Timetable random_training_timetable(Dice& dice) {
  const Count lag = dice.between(0, 7);
  // Only stages and host overlap give a stride or overlapping steps, and both make ops lag.
  Timetable timetable{.steps = dice.between(1, 12),
                      .lag = lag,
                      .micro_batches = dice.between(1, 30),
                      .stride = lag > 0 ? dice.among<Count>({1, 2, 8}) : 1};
  timetable.update_lag = (timetable.micro_batches - 1) * timetable.stride + timetable.lag + 1;
  timetable.overlaps_steps = lag > 0 && timetable.steps > 1 && dice.one_in(2);
  return timetable;
}

struct LoopOutcome {
  Cycles cycles;
  Count simulated_turns = 0;
};

/// Runs a loop in which the work of lag l takes (l + 1)² cycles.
LoopOutcome run_step_loop(const Timetable& timetable, bool may_skip) {
  FastForward fast_forward(timetable, may_skip);
  Profile profile;
  Count simulated_turns = 0;
  for (Count turn = 0; turn < timetable.turns(); ++turn, ++simulated_turns) {
    if (fast_forward.watches(turn)) {
      turn += fast_forward.observe({turn, {}, profile});
    }
    const auto work = [&](Count lag) {
      profile.cycles += Cycles(timetable.turns_of(lag).contains(turn) ? (lag + 1) * (lag + 1) : 0);
    };
    for (Count lag = 0; lag <= timetable.lag; ++lag) {
      work(lag);
    }
    work(*timetable.update_lag);
  }
  fast_forward.complete(profile);
  return {profile.cycles, simulated_turns};
}

}  // namespace

TEST_CASE("Skipping micro-batches and steps gives the cycles of running them", "[hardware]") {
  FOR_SEEDS(dice, 200);
  const Timetable timetable = random_training_timetable(dice);
  const LoopOutcome plain = run_step_loop(timetable, false);
  CHECK(plain.simulated_turns == timetable.turns());
  CHECK(run_step_loop(timetable, true).cycles == plain.cycles);
}

TEST_CASE("A long training run simulates only a few turns", "[hardware]") {
  const Timetable timetable{.steps = 1000, .lag = 2, .micro_batches = 1000, .update_lag = 1002};
  const LoopOutcome outcome = run_step_loop(timetable, true);
  CHECK(outcome.cycles == Cycles(Count{1000} * (1000 * (1 + 4 + 9) + 1003 * 1003)));
  CHECK(outcome.simulated_turns < 30);
}

}  // namespace tilesim
