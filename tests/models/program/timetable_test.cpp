#include "models/program/timetable.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

Counts members_of(const Turns& turns) {
  Counts members;
  for (Count turn = 0; turn < turns.end() + 100; ++turn) {
    if (turns.contains(turn)) {
      members.push_back(turn);
    }
  }
  return members;
}

}  // namespace

TEST_CASE("A set of turns holds what its two loops list", "[program]") {
  FOR_SEEDS(dice, 50);
  Turns turns{dice.between(0, 9), dice.between(1, 5), dice.between(1, 4), dice.between(1, 4)};
  turns.period = (turns.count - 1) * turns.stride + dice.between(1, 5);
  Counts listed;
  for (Count repeat = 0; repeat < turns.repeats; ++repeat) {
    for (Count i = 0; i < turns.count; ++i) {
      listed.push_back(turns.first + repeat * turns.period + i * turns.stride);
    }
  }
  CHECK(members_of(turns) == listed);
  CHECK(turns.size() == std::ssize(listed));
  CHECK(turns.end() == listed.back() + 1);
}

TEST_CASE("In inference a step enters the pipeline in each turn", "[program]") {
  const Timetable timetable{.steps = 4, .lag = 2};
  CHECK(timetable.turns() == 6);
  CHECK(members_of(timetable.turns_of(1)) == Counts{1, 2, 3, 4});
  CHECK(timetable.steady_steps() == Interval{2, 4});
}

TEST_CASE("A training step drains before its update", "[program]") {
  const Timetable timetable{.steps = 2, .lag = 3, .micro_batches = 3, .stride = 2, .update_lag = 8};
  CHECK(members_of(timetable.turns_of(0)) == Counts{0, 2, 4, 9, 11, 13});
  CHECK(members_of(timetable.turns_of(3)) == Counts{3, 5, 7, 12, 14, 16});
  CHECK(members_of(timetable.turns_of(8)) == Counts{8, 17});
  CHECK(timetable.turns() == 18);
  CHECK(timetable.full_turns(1) == Interval{12, 15});
}

TEST_CASE("An update may share its turn with the next step's first load", "[program]") {
  const Timetable timetable{
      .steps = 2, .lag = 1, .micro_batches = 2, .update_lag = 3, .overlaps_steps = true};
  CHECK(members_of(timetable.turns_of(0)) == Counts{0, 1, 3, 4});
  CHECK(members_of(timetable.turns_of(3)) == Counts{3, 6});
  CHECK(timetable.steady_steps() == Interval{1, 2});
}

}  // namespace tilesim
