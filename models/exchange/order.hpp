#pragma once

#include "models/exchange/ports.hpp"

namespace tilesim {

/// The cycles of the busiest port, which no order can beat.
Cycles port_bound(const Exchange& exchange, const Machine& machine);

/// The cycles that the messages hold the ports for in their present order, latency apart.
Cycles port_time(const Exchange& exchange, const Machine& machine);

/// Orders the messages so that they come near the bound. The fabric derives the times.
void order_messages(Exchange& exchange, const Machine& machine);

}  // namespace tilesim
