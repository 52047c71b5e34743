#include "models/compiler/planners/casts/report.hpp"

#include <fmt/format.h>

namespace tilesim::compiler {

std::string note_on_casts(const CastOperation& op) {
  const WorkingTypes& types = op.types();
  std::vector<std::string> casts;
  const auto add = [&](std::string text) {
    if (std::ranges::count(casts, text) == 0) {
      casts.push_back(std::move(text));
    }
  };
  for (std::size_t i = 0; i < types.inputs.size(); ++i) {
    if (const ElementType given = op.input_types()[i].element; given != types.inputs[i]) {
      add(fmt::format("{} input is cast to {}", name_of(given), name_of(types.inputs[i])));
    }
  }
  if (types.result) {
    add(fmt::format("the result is cast to {}", name_of(*types.result)));
  }
  const std::string how =
      is_64_bit(types.arithmetic)
          ? fmt::format("the tiles have no {} arithmetic, so it is priced as int",
                        name_of(types.arithmetic))
          : fmt::format("it runs as {}", name_of(types.arithmetic));
  return casts.empty() ? how : fmt::format("{}: {}", how, fmt::join(casts, ", and "));
}

}  // namespace tilesim::compiler
