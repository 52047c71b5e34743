#pragma once

#include "models/compiler/ir/module.hpp"
#include "models/compiler/passes/schedule.hpp"

namespace tilesim::compiler {

/// Turns the blocks of ops that recur in a schedule into functions, where that saves memory. The
/// repeats of a `call`, blocks that are spelt out and those of an imported model are all found so.
Module outline(const Schedule& schedule, const RunSettings& run, const Machine& machine);

}  // namespace tilesim::compiler
