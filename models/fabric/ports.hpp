#pragma once

#include <algorithm>
#include <vector>

#include "models/fabric/floorplan.hpp"
#include "models/program/exchange.hpp"

namespace tilesim::fabric {

/// The ports that a message occupies, and for how long. Only the ports at its ends are contended.
struct PortUse {
  TileId sender{};
  /// The sender's bus partner, if a double-rate message takes its send port too. Otherwise the
  /// sender.
  TileId lender{};
  Count cycles = 0;
  std::span<const TileId> receivers;
};

/// The ports that a message uses. It goes at twice the rate if its data are aligned and it reaches
/// only whole pairs of tiles, counting the sender as reached.
PortUse port_use_of(const Exchange& exchange, const Message& message, const Machine& machine);

/// Times a sequence of messages, by tracking when each tile's send and receive ports become free.
class Ports {
 public:
  explicit Ports(const Floorplan& floorplan)
      : m_floorplan(floorplan), m_send_free(floorplan.tiles()), m_receive_free(floorplan.tiles()) {}

  Count send_free(TileId sender, TileId lender) const {
    return std::max(m_send_free[index(sender)], m_send_free[index(lender)]);
  }

  Count receive_free(TileId tile) const { return m_receive_free[index(tile)]; }

  /// The first cycle at which the sender is free, and every receiver will be free when the data
  /// arrive.
  Count earliest_start(const PortUse& use) const {
    const Floorplan::Position sender = m_floorplan.position_of(use.sender);
    Count start = send_free(use.sender, use.lender);
    for (const TileId receiver : use.receivers) {
      start = std::max(start, receive_free(receiver) - m_floorplan.latency(sender, receiver));
    }
    return start;
  }

  /// Sends a message at its earliest start, and returns the cycle at which its sender is done.
  Count send(const PortUse& use) {
    const Count end = checked_sum(earliest_start(use), use.cycles);
    const Floorplan::Position sender = m_floorplan.position_of(use.sender);
    m_send_free[index(use.sender)] = end;
    m_send_free[index(use.lender)] = end;
    for (const TileId receiver : use.receivers) {
      m_receive_free[index(receiver)] = checked_sum(end, m_floorplan.latency(sender, receiver));
    }
    return end;
  }

  /// The cycle at which the last word sent so far arrives.
  Count finish() const { return std::ranges::max(m_receive_free); }

 private:
  const Floorplan& m_floorplan;
  std::vector<Count> m_send_free;
  std::vector<Count> m_receive_free;
};

/// The total cycles for which a set of messages occupies each port, by tile.
struct PortLoads {
  std::vector<Count> send;
  std::vector<Count> receive;

  PortLoads(std::span<const PortUse> uses, Count tiles);

  /// No order of the messages can beat the busiest port.
  Count bound() const { return std::max(std::ranges::max(send), std::ranges::max(receive)); }
};

}  // namespace tilesim::fabric
