#pragma once

#include <vector>

#include "models/program/program.hpp"
#include "models/tensor/layout.hpp"

namespace tilesim {

/// A layout whose buffers have become variables.
struct Tensor {
  SharedLayout layout;
  ElementType type{};
  std::vector<VariableId> variables;  ///< One per buffer.
};

}  // namespace tilesim
