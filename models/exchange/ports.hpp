#pragma once

#include <algorithm>
#include <vector>

#include "models/machine/machine.hpp"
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
  explicit Ports(Count tiles) : m_send_free(tiles), m_receive_free(tiles) {}

  Count send_free(const Claim& claim) const {
    return std::max(m_send_free[index(claim.sender)], m_send_free[index(claim.lender)]);
  }

  Count receive_free(TileId tile) const { return m_receive_free[index(tile)]; }

  /// The first cycle at which the sender is free, and each receiver will be when the data land.
  template <class Latency>
  Count earliest_start(const Claim& claim, const Latency& latency_to) const {
    Count start = send_free(claim);
    for (const TileId receiver : claim.receivers) {
      start = std::max(start, m_receive_free[index(receiver)] - latency_to(receiver));
    }
    return start;
  }

  /// Sends a message at its earliest start, and returns the cycle at which its sender is done.
  template <class Latency>
  Count send(const Claim& claim, const Latency& latency_to) {
    const Count end = checked_sum(earliest_start(claim, latency_to), claim.cycles);
    m_send_free[index(claim.sender)] = end;
    m_send_free[index(claim.lender)] = end;
    for (const TileId receiver : claim.receivers) {
      m_receive_free[index(receiver)] = checked_sum(end, latency_to(receiver));
    }
    return end;
  }

 private:
  std::vector<Count> m_send_free;
  std::vector<Count> m_receive_free;
};

}  // namespace tilesim
