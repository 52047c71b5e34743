#include "models/compiler/planners/conv/report.hpp"

namespace tilesim::compiler::conv {

namespace {

std::string kernel_name(const kernels::WindowKernel& kernel) {
  if (kernel.is_matrix()) {
    return "matrix";
  }
  return kernel.loop == kernels::ChannelwiseLoop::Plain ? "channelwise" : "sliding";
}

std::string form_name(const Form& form) {
  if (!form.expanded_axis) {
    return "windowed";
  }
  return *form.expanded_axis == 0 ? "expanded_down" : "expanded_across";
}

}  // namespace

PlanFacts facts_of(const Choice& choice, CostModel model) {
  const kernels::WindowKernel& kernel = choice.kernel;
  const Split& parts = choice.parts;
  return {{"form", form_name(choice.form)},
          {"kernel", kernel_name(kernel)},
          {"partials", std::string(name_of(kernel.loop == kernels::ChannelwiseLoop::SlidingInFloats
                                               ? ElementType::Float
                                               : kernel.product.partials))},
          {"grains", std::vector{kernel.group_grain, kernel.input_grain, kernel.output_grain}},
          {"partition", std::vector{parts.batch, parts.groups, parts.inputs, parts.outputs,
                                    parts.rows, parts.columns}},
          {"merged_groups", choice.form.merged_groups},
          {"serial", std::vector{choice.serial_inputs, choice.serial_outputs}},
          {"tiles", choice.tiles()},
          {"cost_model", std::string(name_of(model))}};
}

}  // namespace tilesim::compiler::conv
