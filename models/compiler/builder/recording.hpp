#pragma once

#include <vector>

#include "models/program/program.hpp"
#include "models/tensor/interval.hpp"

namespace tilesim {

/// What one lowering added to a program. `Builder::reuse` adds it again for other tensors, at the
/// cost of its variables alone.
struct Recording {
  bool made = false;
  std::vector<VariableId> arguments;
  Interval labels;
  Interval variables;
  Interval constants;
  Sequence body;
  std::vector<Tensor> results;
};

}  // namespace tilesim
