#include "models/program/timetable.hpp"

namespace tilesim {

bool Turns::contains(Count turn) const {
  if (turn < first || turn >= end()) {
    return false;
  }
  const Count offset = repeats > 1 ? (turn - first) % period : turn - first;
  return offset % stride == 0 && offset / stride < count;
}

Turns Timetable::turns_of(Count op_lag) const {
  if (!update_lag) {
    return {.first = op_lag, .count = steps};
  }
  return {op_lag, op_lag == *update_lag ? 1 : micro_batches, stride, steps, period()};
}

Interval Timetable::steady_steps() const {
  if (!update_lag) {
    return {lag, steps};
  }
  return {overlaps_steps ? 1 : 0, steps};
}

Interval Timetable::full_turns(Count step) const {
  const Count start = step * period();
  return update_lag ? Interval{start + lag, start + micro_batches * stride} : Interval{};
}

}  // namespace tilesim
