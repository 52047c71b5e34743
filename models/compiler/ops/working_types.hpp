#pragma once

#include "models/compiler/ops/operation.hpp"

namespace tilesim {

/// The types in which the tiles run an op, which may differ from those of its tensors.
struct WorkingTypes {
  std::vector<ElementType> inputs;      ///< What each input is cast to, or else its own type.
  ElementType arithmetic{};             ///< What the kernels compute in.
  std::optional<ElementType> result{};  ///< What the kernels' result is cast back to, if anything.
};

/// Inputs that a rule cannot mend are left as they are, for the op itself to refuse.
WorkingTypes working_types(TypeRule rule, const Field& op, std::span<const OpInput> inputs);

}  // namespace tilesim
