#pragma once

#include "models/compiler/ir/module.hpp"

/// Checks that run after every pass. A failure is a fault of the compiler, so each throws an
/// InternalError that names the op.
namespace tilesim::compiler::ir {

/// Checks that each result names its op as producer, and that each op's operands have the right
/// types.
void verify(const Graph& graph);

/// Also checks that the order runs each op once and after its inputs are made, and that nothing
/// reads memory that an earlier op has overwritten.
void verify(const Graph& graph, std::span<const Unit> order);

/// Checks each function in that way, and that each call agrees with its function.
void verify(const Module& module);

}  // namespace tilesim::compiler::ir
