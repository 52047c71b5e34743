#pragma once

#include <list>
#include <map>
#include <unordered_map>

#include <boost/container_hash/hash.hpp>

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
  /// One chip's side of a movement.
  struct End {
    tlm::tlm_generic_payload* payload = nullptr;
    Continuation respond;
  };

  /// What is kept for an ordered pair of chips, so that a collective's rounds need not find it
  /// again.
  struct Way {
    Count from = 0;
    Count to = 0;
    Cycles sync;
    std::vector<Wire*> wires;  ///< By hop.
    std::list<End>
        unmatched{};  ///< Requests that await the other chip's: all writes, or all reads.
  };

  /// A movement that is under way. It lives in `m_movements`.
  struct RoutedMovement {
    const Way& way;
    End sender;
    End receiver;
    const Request& request;  ///< The sender's.
    std::vector<fabric::Hop> hops;
    Cycles at_ports;
    Cycles tail;  ///< When its last byte reaches the next link.
    std::size_t next_hop = 0;
  };
  using MovementHandle = std::list<RoutedMovement>::iterator;

  Way& way_between(Count from, Count to);
  void serve(tlm::tlm_generic_payload& payload, Continuation respond);
  void begin(const Way& way, End sender, End receiver);
  void reserve_next_hop(MovementHandle movement);
  void cross(MovementHandle movement, Cycles start);

  Timeline& m_timeline;
  fabric::LinkNetwork m_network;
  std::unordered_map<std::pair<Count, Count>, Way, boost::hash<std::pair<Count, Count>>> m_ways;
  std::map<fabric::LinkId, Wire> m_wires;
  std::list<RoutedMovement> m_movements;
};

}  // namespace tilesim::hardware
