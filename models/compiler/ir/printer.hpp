#pragma once

#include "models/compiler/ir/module.hpp"

/// The IR as text, with a line for each op. It is for people, and its form may change.
namespace tilesim::compiler::ir {

/// Without an order, the ops come as the graph holds them.
std::string to_text(const Graph& graph, std::span<const Unit> order = {});

std::string to_text(const Module& module);

}  // namespace tilesim::compiler::ir
