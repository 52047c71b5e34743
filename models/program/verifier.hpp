#pragma once

#include "models/program/program.hpp"

/// Both checks throw an InternalError that names the statement and the variable.
namespace tilesim {

/// Checks that operands are in bounds and on the tile that uses them, and that the fabric can carry
/// each message. Its cost grows only with the program's size, so every run does it.
void verify_structure(const Program& program, Count tiles);

/// Checks that nothing is read before it is written, and that no two writes of one statement
/// overlap. Its cost grows with the number of elements.
void verify_dataflow(const Program& program);

}  // namespace tilesim
