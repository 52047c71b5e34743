#pragma once

#include <cstdint>
#include <vector>

#include "models/fabric/ports.hpp"

namespace tilesim::fabric {

/// Messages, by their positions in an exchange.
using MessageOrder = std::vector<std::int32_t>;

struct TimedOrder {
  MessageOrder messages;
  Count cycles = 0;  ///< Until the last word arrives.
};

/// The messages of one wave that go to the same set of receivers.
using ReceiverGroup = std::span<std::int32_t>;

/// Orders irregular traffic by list scheduling. The set of receivers that is free first takes the
/// message that can reach it first, and the busiest ports win ties.
TimedOrder greedy_order(std::span<const PortUse> uses, std::span<const ReceiverGroup> receiver_sets,
                        PortLoads loads, const Floorplan& floorplan);

}  // namespace tilesim::fabric
