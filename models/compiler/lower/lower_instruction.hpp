#pragma once

#include "models/compiler/layout/planned_module.hpp"

namespace tilesim::compiler {

/// What lowering needs to know of one of the tensors that `arguments_of` lists.
struct Argument {
  SharedLayout layout;
  ElementType type{};
};

/// The vertices and messages of one instruction, which is not a call. It is a pure function of the
/// instruction's plan and of its arguments' layouts and types, so instructions that agree in those
/// can share the fragment.
Fragment lower_instruction(const Instruction& instruction, std::span<const Argument> arguments,
                           const Machine& machine);

}  // namespace tilesim::compiler
