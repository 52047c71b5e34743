#include "models/hardware/step_table.hpp"

#include "models/core/stretches.hpp"
#include "models/hardware/barrel.hpp"

namespace tilesim {

std::vector<DecodedStep> decode_steps(const Program& program, const TileParameters& tile) {
  std::vector<DecodedStep> table;
  table.reserve(program.steps.size());
  for (const Step& step : program.steps) {
    DecodedStep decoded{program[step.tiles], step.tiles, StepKind::Barrier, {}};
    if (const auto* compute = std::get_if<Compute>(&step.action)) {
      decoded.kind = StepKind::Compute;
      for_each_stretch(std::span(compute->launches), &Launch::tile, [&](auto launches) {
        decoded.compute_times.add(launches.front().tile, compute_set_cycles(launches, tile));
      });
    } else if (std::holds_alternative<Exchange>(step.action)) {
      decoded.kind = StepKind::Exchange;
    }
    table.push_back(std::move(decoded));
  }
  return table;
}

}  // namespace tilesim
