#pragma once

#include <vector>

#include "models/hardware/decoder.hpp"

namespace tilesim {

/// What every tile asks of a step, side by side for the cache.
struct DecodedStep {
  TileSet tiles{};
  TileSetId set{};
  StepKind kind{};
  const DecodedAction* action = nullptr;
};

/// A program with its steps decoded. The replicas share it.
struct LoadedProgram {
  LoadedProgram(const Program& loaded, Decoder& decoder);

  bool has(StepKind kind) const { return std::ranges::count(steps, kind, &DecodedStep::kind) > 0; }

  const Program& program;
  std::vector<DecodedStep> steps;
};

}  // namespace tilesim
