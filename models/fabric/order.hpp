#pragma once

#include "models/machine/machine.hpp"
#include "models/program/exchange.hpp"

namespace tilesim::fabric {

/// Sets the sending order of an exchange's messages, so that its time comes close to the load on
/// its busiest port, which no order can beat.
void order_messages(Exchange& exchange, const Machine& machine);

}  // namespace tilesim::fabric
