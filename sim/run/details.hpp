#pragma once

#include "models/compiler/compile.hpp"
#include "models/hardware/trace.hpp"
#include "models/program/memory/allocation.hpp"

namespace tilesim {

/// What a picture says of a step.
struct StepLabel {
  std::string op;  ///< With its slice. Empty for the sync that begins a step.
  std::string phase;
  TileState state{};
  TileSet tiles;
};

/// One moment of the program of the chip that has the fullest tile.
struct LiveMoment {
  std::optional<StepId> step;
  Bytes on_fullest_tile;
  Bytes on_chip;
};

/// What only the pictures need.
struct Details {
  Trace trace;
  std::vector<std::vector<StepLabel>> labels{};  ///< By chip of a replica, then by step.
  std::vector<LiveMoment> live{};

  const StepLabel& label_of(Count chip, StepId step) const {
    return labels[chip % std::ssize(labels)][index(step)];
  }
};

std::vector<std::vector<StepLabel>> step_labels(const Compiled& compiled, const Schedule& schedule);

std::vector<LiveMoment> live_moments(const Program& program, const Allocation& allocation,
                                     TileId fullest);

}  // namespace tilesim
