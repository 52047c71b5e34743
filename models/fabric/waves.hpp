#pragma once

#include "models/program/exchange.hpp"

namespace tilesim::fabric {

/// Assigns waves to raw messages, which have no operand to group them by. Within a wave, sets of
/// receivers are equal or disjoint. A multicast within a group of tiles counts as going to the
/// whole group, its sender included.
void find_waves(Exchange& exchange, Count tiles);

}  // namespace tilesim::fabric
