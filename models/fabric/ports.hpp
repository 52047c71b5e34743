#pragma once

#include <algorithm>
#include <vector>

#include "models/fabric/floorplan.hpp"
#include "models/program/exchange.hpp"

namespace tilesim {

/// What a message asks of the ports at its ends. Nothing contends in between.
struct Claim {
  TileId sender{};
  TileId lender{};  ///< The partner whose transmit lane it borrows; else the sender again.
  Count cycles = 0;
  std::span<const TileId> receivers;
};

/// A message goes at twice the rate when aligned data reach both tiles of every pair that they
/// reach at all. The sender counts as reached.
Claim claim_of(const Exchange& exchange, const Message& message, const Machine& machine);

/// When each tile's two ports fall free, as messages take them one after another.
class Ports {
 public:
  explicit Ports(const Floorplan& floorplan)
      : m_floorplan(floorplan), m_send_free(floorplan.tiles()), m_receive_free(floorplan.tiles()) {}

  Count send_free(const Claim& claim) const {
    return std::max(m_send_free[index(claim.sender)], m_send_free[index(claim.lender)]);
  }

  Count receive_free(TileId tile) const { return m_receive_free[index(tile)]; }

  /// The first cycle at which the sender is free, and each receiver will be when the data land.
  Count earliest_start(const Claim& claim) const {
    Count start = send_free(claim);
    for (const TileId receiver : claim.receivers) {
      start = std::max(start, receive_free(receiver) - m_floorplan.latency(claim.sender, receiver));
    }
    return start;
  }

  /// Sends a message at its earliest start, and returns the cycle at which its sender is done.
  Count send(const Claim& claim) {
    const Count end = checked_sum(earliest_start(claim), claim.cycles);
    m_send_free[index(claim.sender)] = end;
    m_send_free[index(claim.lender)] = end;
    for (const TileId receiver : claim.receivers) {
      m_receive_free[index(receiver)] =
          checked_sum(end, m_floorplan.latency(claim.sender, receiver));
    }
    return end;
  }

  /// When the last word so far lands.
  Count finish() const { return std::ranges::max(m_receive_free); }

 private:
  const Floorplan& m_floorplan;
  std::vector<Count> m_send_free;
  std::vector<Count> m_receive_free;
};

/// The cycles for which some messages need each port.
struct PortLoads {
  std::vector<Count> send;
  std::vector<Count> receive;

  PortLoads(std::span<const Claim> claims, Count tiles);

  /// No order of the messages can beat the busiest port.
  Count bound() const { return std::max(std::ranges::max(send), std::ranges::max(receive)); }
};

}  // namespace tilesim
