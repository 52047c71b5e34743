#include "models/hardware/loaded_program.hpp"

namespace tilesim {

LoadedProgram::LoadedProgram(const Program& loaded, Decoder& decoder) : program(loaded) {
  decoder.decode(program);
  steps.reserve(program.steps.size());
  for (const Step& step : program.steps) {
    const DecodedAction& action = decoder[program.actions[index(step.action)]];
    steps.push_back({program[step.tiles], step.tiles, action.kind, &action});
  }
}

}  // namespace tilesim
