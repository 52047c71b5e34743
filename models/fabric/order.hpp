#pragma once

#include "models/machine/machine.hpp"
#include "models/program/exchange.hpp"

namespace tilesim {

/// The cycles of the busiest port, which no order can beat.
Cycles port_bound(const Exchange& exchange, const Machine& machine);

/// Orders the messages so that they come near the bound. The fabric derives the times.
void order_messages(Exchange& exchange, const Machine& machine);

}  // namespace tilesim
