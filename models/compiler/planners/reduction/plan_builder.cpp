#include "models/compiler/planners/reduction/plan_builder.hpp"

#include <fmt/core.h>

#include "models/core/errors.hpp"
#include "models/core/limits.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler::reduction {

VariableId PlanBuilder::add(PlanVariable variable) {
  m_variables.push_back(variable);
  return id_at<VariableId>(std::ssize(m_variables) - 1);
}

PlanTensor PlanBuilder::add_tensor(SharedLayout layout, ElementType type) {
  const auto first = id_at<VariableId>(std::ssize(m_variables));
  for (const Buffer& buffer : layout->buffers) {
    add({buffer.tile, type, buffer.elements, Role::Operand});
  }
  return {std::move(layout), first};
}

void check_parts(Count parts) {
  if (parts > limits::parts_of_one_op) {
    throw InputError(
        fmt::format("the reduction falls into more than the limit of {} separate parts",
                    with_commas(limits::parts_of_one_op)),
        "order the shape so that the reduced axes are next to each other, or use fewer tiles");
  }
}

}  // namespace tilesim::compiler::reduction
