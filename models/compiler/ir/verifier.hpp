#pragma once

#include "models/compiler/ir/module.hpp"

/// Checks that run after every pass. A failure is a fault of the compiler, so each throws an
/// InternalError that names the op.
namespace tilesim::compiler::ir {

/// Each value has the producer that it names, and each op's operands have the types that it takes.
void verify(const Graph& graph);

/// Also, the order runs each op once, after all that it waits for, and nothing reads memory that an
/// earlier op has overwritten.
void verify(const Graph& graph, std::span<const Unit> order);

/// The same for each function. Also, each call agrees with its function.
void verify(const Module& module);

}  // namespace tilesim::compiler::ir
