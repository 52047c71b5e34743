#pragma once

#include <optional>

#include "models/tensor/interval.hpp"

namespace tilesim {

/// A set of turns of the step loop: `count` of them from `first` on, `stride` apart. That pattern
/// occurs `repeats` times, every `period` turns.
struct Turns {
  Count first = 0;
  Count count = 1;
  Count stride = 1;
  Count repeats = 1;
  Count period = 0;

  bool contains(Count turn) const;
  Count size() const { return checked_product(count, repeats); }
  /// The turn after the last.
  Count end() const { return first + (repeats - 1) * period + (count - 1) * stride + 1; }

  auto operator<=>(const Turns&) const = default;
};

/// The turns of the step loop in which each part of a program runs. An op's *lag* is the first turn
/// in which it runs.
///
/// In inference one step enters the pipeline in each turn. In training a step has several
/// micro-batches, which enter one after another, and it ends with a turn for the update.
struct Timetable {
  Count steps = 1;
  Count lag = 0;  ///< The largest lag of any op outside the update.

  // The fields below are for training.
  Count micro_batches = 1;  ///< The number of micro-batches in a step.
  Count stride = 1;         ///< The turns from one micro-batch to the next.
  std::optional<Count> update_lag{};
  /// The update shares its turn with the first turn of the next step, which only loads.
  bool overlaps_steps = false;

  /// The number of turns from one step to the next.
  Count period() const { return update_lag ? *update_lag + (overlaps_steps ? 0 : 1) : 1; }
  Count turns() const { return turns_of(update_lag.value_or(lag)).end(); }
  Turns turns_of(Count op_lag) const;

  /// The steps in whose turns the same ops run. Empty if a pipeline has too few steps to fill.
  Interval steady_steps() const;
  /// The turns of one training step in which its pipeline is full.
  Interval full_turns(Count step) const;
};

}  // namespace tilesim
