#pragma once

#include "models/compiler/ir/module.hpp"

/// The IR as text, with a line for each op. It is for people, and its form may change.
namespace tilesim::compiler::ir {

/// Prints the ops in `order`, or in the graph's own order if that is empty.
std::string to_text(const Graph& graph, std::span<const Unit> order = {});

std::string to_text(const Module& module);

}  // namespace tilesim::compiler::ir
