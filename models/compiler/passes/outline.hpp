#pragma once

#include "models/compiler/ir/module.hpp"
#include "models/compiler/passes/schedule.hpp"

namespace tilesim::compiler {

/// Turns the blocks of ops that recur in a schedule into functions, where that saves memory. It
/// looks only at the ops, so it finds the repeats of a `call`, blocks that are written out, and
/// those of an imported model alike.
Module outline(const Schedule& schedule, const RunSettings& run, const Machine& machine);

}  // namespace tilesim::compiler
