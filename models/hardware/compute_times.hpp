#pragma once

#include "models/hardware/tile_times.hpp"
#include "models/program/program.hpp"

namespace tilesim {

/// Remembers what the barrel made of each compute set, so that a loop prices its body once.
class ComputeTimes {
 public:
  ComputeTimes(const Program& program, const TileParameters& tile)
      : m_program(program), m_tile(tile), m_times(program.steps.size()) {}

  /// Nothing if the tile has no vertex in the step.
  std::optional<Cycles> of(StepId step, TileId tile) {
    std::optional<TileTimes>& times = m_times[index(step)];
    if (!times) {
      times = price(step);
    }
    return times->of(tile);
  }

 private:
  TileTimes price(StepId step) const;

  const Program& m_program;
  const TileParameters& m_tile;
  std::vector<std::optional<TileTimes>> m_times;
};

}  // namespace tilesim
