#include "models/compiler/planners/conv/report.hpp"

namespace tilesim::compiler::conv {

PlanFacts facts_of(const Choice& choice) {
  const auto& [kernel, parts] = choice;
  return {{"kernel", std::string(kernel.is_matrix() ? "matrix" : "channelwise")},
          {"partials", std::string(name_of(kernel.product.partials))},
          {"grains", std::vector{kernel.group_grain, kernel.input_grain, kernel.output_grain}},
          {"partition", std::vector{parts.batch, parts.groups, parts.inputs, parts.outputs,
                                    parts.rows, parts.columns}},
          {"tiles", choice.tiles()}};
}

}  // namespace tilesim::compiler::conv
