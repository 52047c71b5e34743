#pragma once

#include "models/compiler/layout/planned_module.hpp"

namespace tilesim::compiler {

/// The vertices and messages of one instruction, which is not a call. It is a pure function of the
/// instruction's plan and of its arguments' layouts and types, so instructions that agree in those
/// can share the fragment.
Fragment lower_instruction(const Instruction& instruction, const PlannedModule& module,
                           const Machine& machine);

}  // namespace tilesim::compiler
