#pragma once

#include "models/machine/machine.hpp"
#include "models/program/exchange.hpp"

namespace tilesim::fabric {

/// A lower bound on an exchange's cycles, in any order: the load on its busiest port.
Cycles port_bound(const Exchange& exchange, const Machine& machine);

/// Sets the sending order of an exchange's messages, so that its time comes close to `port_bound`.
void order_messages(Exchange& exchange, const Machine& machine);

}  // namespace tilesim::fabric
