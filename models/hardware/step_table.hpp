#pragma once

#include <vector>

#include "models/hardware/tile_times.hpp"
#include "models/machine/machine.hpp"
#include "models/program/program.hpp"

namespace tilesim {

enum class StepKind : std::uint8_t { Compute, Exchange, Barrier };

/// What every tile asks of a step, in one cache line.
struct DecodedStep {
  TileSet tiles{};
  TileSetId set{};
  StepKind kind{};
  TileTimes compute_times{};  ///< What the barrel made of the vertices, so a loop is priced once.
};

/// By step.
std::vector<DecodedStep> decode_steps(const Program& program, const TileParameters& tile);

}  // namespace tilesim
