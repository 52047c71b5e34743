#pragma once

#include "models/compiler/ir/operation.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

/// Plans an operation on a few tiles, with its inputs laid out at random, and runs it. Returns the
/// values of its first result.
Numbers values_on_tiles(const Operation& operation, const std::vector<Array>& inputs, Dice& dice);

/// The reference of an operation's first result.
Reference reference_for(const Operation& operation, const std::vector<Array>& inputs);

}  // namespace tilesim
