#pragma once

#include <deque>
#include <map>
#include <memory>

#include "models/fabric/topology.hpp"
#include "models/hardware/wire.hpp"

namespace tilesim::hardware {

/// The links between all the chips.
///
/// Parameters: `link.*`, `sync.global_cycles`.
/// Behaviour:  a chip's writes to another meet that one's reads from it, in order. The two chips
///             sync, and the data follow a shortest route. They hold each link of it for their
///             whole length, and their head reaches the next link one latency after it started.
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
    std::vector<Count> route;
    Cycles duration;
  };

  /// An ordered pair of chips: source and destination.
  using ChipPair = std::pair<Count, Count>;

  void serve(tlm::tlm_generic_payload& payload, Continuation respond);
  void begin(ChipPair way, End sender, End receiver);
  void cross(const std::shared_ptr<RoutedMovement>& movement, std::size_t hop);

  const Machine& m_machine;
  Timeline& m_timeline;
  fabric::ChipGraph m_graph;
  Cycles m_latency;
  /// Requests that await the other chip's: all writes, or all reads.
  std::map<ChipPair, std::deque<End>> m_unmatched;
  std::map<ChipPair, Wire> m_wires;  ///< Between neighbours.
};

}  // namespace tilesim::hardware
