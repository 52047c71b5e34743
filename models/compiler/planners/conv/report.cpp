#include "models/compiler/planners/conv/report.hpp"

namespace tilesim::compiler::conv {

namespace {

std::string kernel_name(const kernels::WindowKernel& kernel) {
  if (kernel.is_matrix()) {
    return "matrix";
  }
  return kernel.loop == kernels::ChannelwiseLoop::Plain ? "channelwise" : "sliding";
}

}  // namespace

PlanFacts facts_of(const Choice& choice, CostModel model) {
  const auto& [kernel, parts] = choice;
  return {{"form", std::string("windowed")},
          {"kernel", kernel_name(kernel)},
          {"partials", std::string(name_of(kernel.loop == kernels::ChannelwiseLoop::SlidingInFloats
                                               ? ElementType::Float
                                               : kernel.product.partials))},
          {"grains", std::vector{kernel.group_grain, kernel.input_grain, kernel.output_grain}},
          {"partition", std::vector{parts.batch, parts.groups, parts.inputs, parts.outputs,
                                    parts.rows, parts.columns}},
          {"tiles", choice.tiles()},
          {"cost_model", std::string(name_of(model))}};
}

}  // namespace tilesim::compiler::conv
