#pragma once

#include <deque>
#include <map>
#include <memory>

#include "models/fabric/link_network.hpp"
#include "models/hardware/wire.hpp"

namespace tilesim::hardware {

/// The links between all the chips.
///
/// Parameters: `link.*`, `gateway.link_*`, `sync.global_cycles`, `sync.card_latency`.
/// Behaviour:  a chip's writes to another meet that one's reads from it, in order. The two chips
///             sync, and the data follow their route. They hold each link for their bytes or their
///             packets, and their head reaches the next link one latency after it started. The
///             time of the busiest tile's port adds to that on the links.
class ChipLinks final : public sc_core::sc_module {
 public:
  ChipLinks(const sc_core::sc_module_name& name, const Machine& machine, Timeline& timeline);

  Target chips;

 private:
  struct End {
    tlm::tlm_generic_payload* payload = nullptr;
    Continuation respond;
  };

  struct RoutedMovement {
    End sender;
    End receiver;
    std::vector<fabric::Hop> hops;
    Cycles at_ports;
    Cycles tail;  ///< When its last byte reaches the next link.
  };

  /// An ordered pair of chips: source and destination.
  using ChipPair = std::pair<Count, Count>;

  void serve(tlm::tlm_generic_payload& payload, Continuation respond);
  void begin(ChipPair way, End sender, End receiver);
  void cross(const std::shared_ptr<RoutedMovement>& movement, std::size_t position);

  Timeline& m_timeline;
  fabric::LinkNetwork m_network;
  /// Requests that await the other chip's: all writes, or all reads.
  std::map<ChipPair, std::deque<End>> m_unmatched;
  std::map<fabric::LinkId, Wire> m_wires;
};

}  // namespace tilesim::hardware
