#pragma once

#include "models/program/program.hpp"

/// Both checks throw an InternalError that names the statement and the variable.
namespace tilesim {

/// Operands are on the tile that uses them and in bounds, and messages are ones that the fabric
/// can carry. Its cost follows the program, so every run does it.
void verify_structure(const Program& program, Count tiles);

/// Nothing is read before it is written, and no two writers of one statement overlap. Its cost
/// follows the elements.
void verify_dataflow(const Program& program);

}  // namespace tilesim
