#pragma once

#include <string>

#include "models/compiler/planners/reduction/plan.hpp"

namespace tilesim::compiler::reduction {

/// One request's tensors, in the layouts that it was planned for.
struct Operands {
  Tensor input;
  Tensor output;
  std::optional<Tensor> scale{};
};

/// Adds the plan's variables and steps to the program.
void lower(const Plan& plan, std::span<const Operands> operands, Builder& builder);

}  // namespace tilesim::compiler::reduction
