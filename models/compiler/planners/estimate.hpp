#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "models/compiler/ops/search_options.hpp"
#include "models/compiler/planners/breakdown.hpp"

namespace tilesim::compiler {

/// The cost that a planner's formulas predict. It lists every phase that the lowered op may have,
/// with 0 cycles for those that it does not price.
struct Estimate {
  Breakdown cycles;
  Bytes temp_bytes;  ///< Temporary memory, on the tile that needs most.
};

/// A planner's choices, for the report. A name such as "vertices.general" becomes a nested key.
using PlanFact =
    std::variant<Count, bool, std::string, std::vector<Count>, std::vector<std::string>>;
using PlanFacts = std::vector<std::pair<std::string, PlanFact>>;

/// The vendor's estimate for an exchange: one sync, plus the busiest port's bytes divided by its
/// rate. It ignores latency, waiting for other ports, and paired tiles.
class ExchangeEstimate {
 public:
  explicit ExchangeEstimate(const Machine& machine)
      : m_machine(machine), m_sent(machine.tiles), m_received(machine.tiles) {}

  void send(TileId tile, Bytes bytes);
  void receive(TileId tile, Bytes bytes) { m_received[index(tile)] += bytes; }

  /// Adds the exchange's price to a phase, unless nothing was sent.
  void add_to(Breakdown& cycles, const std::string& phase, Cycles latency = {}) const;

 private:
  const Machine& m_machine;
  std::vector<Bytes> m_sent;
  std::vector<Bytes> m_received;
  bool m_has_messages = false;
};

}  // namespace tilesim::compiler
