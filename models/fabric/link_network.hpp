#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "models/fabric/topology.hpp"

namespace tilesim::fabric {

/// The data that one chip sends to another in one movement.
struct Flow {
  Bytes bytes;
  Count packets = 0;  ///< One for each sending tile.
};

/// One direction of a link, for which flows contend.
struct LinkId {
  enum class Kind : std::uint8_t { BetweenChips, FromGateway, ToGateway };

  Kind kind{};
  Count from = 0;  ///< A chip, or a gateway.
  Count to = 0;

  auto operator<=>(const LinkId&) const = default;
};

struct Hop {
  LinkId link;
  Cycles latency;  ///< At least one cycle.
  Cycles holding;  ///< The time for which the flow has the link to itself.
};

/// The path of one flow from chip to chip.
struct Route {
  Cycles issuing;  ///< The least time in which the sending chip issues the flow's packets.
  std::vector<Hop> hops;
};

/// The links of a whole system, for the hardware and the planners alike. Consecutive chips form
/// link domains, each with the machine's topology. Between domains, a flow leaves by its chip's
/// gateway and enters by the other's. The machine must outlive it.
class LinkNetwork {
 public:
  explicit LinkNetwork(const Machine& machine) : m_machine(machine) {}

  Route route(Count from, Count to, Flow flow) const;

  /// The cycles of a sync of two chips, from the last arrival to the release.
  Cycles sync(Count one, Count other) const;

 private:
  /// The graph of a chip's domain, in which the chips count from 0.
  const ChipGraph& domain_of(Count chip) const;
  bool share_domain(Count one, Count other) const;
  Route route_between_domains(Count from, Count to, Flow flow) const;
  Hop hop(LinkId link, Picoseconds latency, BytesPerSecond rate, Count width, Flow flow) const;

  const Machine& m_machine;
  /// The domains' graphs, by size. Only the last domain can be smaller than the others.
  mutable std::map<Count, ChipGraph> m_graphs;
};

}  // namespace tilesim::fabric
