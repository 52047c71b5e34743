#pragma once

#include "models/program/exchange.hpp"

namespace tilesim {

/// For messages that come from no operand: sorts them into waves whose receiver sets are equal or
/// disjoint. A multicast within a group counts as going to the whole group, its sender included.
void find_waves(Exchange& exchange, Count tiles);

}  // namespace tilesim
