#pragma once

#include "models/compiler/layout/planned_module.hpp"

namespace tilesim::compiler {

/// A planned module as text for people: its tensors, and then its instructions.
std::string to_text(const PlannedModule& module);

}  // namespace tilesim::compiler
