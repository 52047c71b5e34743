#pragma once

#include "models/program/program.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

/// A few tiles, with every timing figure drawn at random. Delays may be 0.
Machine random_machine(Dice& dice);

/// Compute sets, exchanges and barriers on several tile sets, in loops and functions.
Program random_program(Dice& dice, const Machine& machine);

/// The same, with loads and stores of remote memory. Those of different tiles may overlap in time.
Program random_program_with_transfers(Dice& dice, const Machine& machine);

}  // namespace tilesim
