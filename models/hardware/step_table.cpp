#include "models/hardware/step_table.hpp"

#include "models/core/stretches.hpp"
#include "models/hardware/barrel.hpp"

namespace tilesim {
namespace {

DecodedStep decode(const Action& action, const TileParameters& tile) {
  const auto* compute = std::get_if<Compute>(&action.content);
  if (compute == nullptr) {
    return {.kind = std::holds_alternative<Barrier>(action.content) ? StepKind::Barrier
                                                                    : StepKind::Exchange};
  }
  DecodedStep decoded{.kind = StepKind::Compute};
  for_each_stretch(std::span(compute->launches), &Launch::tile, [&](auto launches) {
    decoded.compute_times.add(launches.front().tile, compute_set_cycles(launches, tile));
  });
  return decoded;
}

}  // namespace

std::vector<DecodedStep> decode_steps(const Program& program, const TileParameters& tile) {
  std::vector<DecodedStep> by_action;
  by_action.reserve(program.actions.size());
  for (const Action& action : program.actions) {
    by_action.push_back(decode(action, tile));
  }
  std::vector<DecodedStep> table;
  table.reserve(program.steps.size());
  for (const Step& step : program.steps) {
    table.push_back(by_action[index(step.action)]);
    table.back().tiles = program[step.tiles];
    table.back().set = step.tiles;
  }
  return table;
}

}  // namespace tilesim
