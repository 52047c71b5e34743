#include "models/hardware/loaded_program.hpp"

namespace tilesim::hardware {

LoadedProgram::LoadedProgram(const Program& loaded, Decoder& decoder) : program(loaded) {
  decoder.decode(program);
  statements.reserve(program.statements.size());
  for (const Statement& statement : program.statements) {
    const DecodedAction& action = decoder[program.actions[index(statement.action)]];
    if (action.work_varies) {
      varying.push_back(id_at<StatementId>(std::ssize(statements)));
    }
    statements.push_back({program[statement.tiles], statement.tiles, action.kind, &action});
  }
}

bool LoadedProgram::uses(Medium medium) const {
  return std::ranges::any_of(program.statements, [&](const Statement& statement) {
    const auto* transfer = std::get_if<Transfer>(&program[statement.action].content);
    return transfer != nullptr &&
           std::ranges::count(transfer->movements, medium, &Movement::medium) > 0;
  });
}

}  // namespace tilesim::hardware
