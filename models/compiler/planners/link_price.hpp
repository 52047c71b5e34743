#pragma once

#include <map>

#include "models/compiler/planners/breakdown.hpp"
#include "models/fabric/link_network.hpp"

namespace tilesim::compiler {

/// The estimate for flows that cross the chip links at the same time. It sums the longest sync, the
/// longest route's latency, the load of the busiest link, and the time of the busiest tile's port.
class LinkPrice {
 public:
  explicit LinkPrice(const Machine& machine) : m_machine(machine), m_network(machine) {}

  /// Adds a flow from one chip to another.
  void add(Count from, Count to, fabric::Flow flow);

  /// Adds the price to a phase, `times` times. `at_port` is the most that one tile sends or
  /// receives.
  void add_to(Breakdown& cycles, const std::string& phase, Bytes at_port, Count times = 1) const;

 private:
  const Machine& m_machine;
  fabric::LinkNetwork m_network;
  std::map<fabric::LinkId, Cycles> m_loads;
  Cycles m_sync;
  Cycles m_latency;
  /// The longest that any link is held, or that any sender takes to issue its flow.
  Cycles m_busiest;
};

}  // namespace tilesim::compiler
