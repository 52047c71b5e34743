#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "models/compiler/ops/search_options.hpp"
#include "models/compiler/planners/breakdown.hpp"

namespace tilesim::compiler {

/// What a planner's closed formulas predict. It lists every phase that the lowered op may have,
/// and those that it does not price are 0.
struct Estimate {
  Breakdown cycles;
  Bytes temp_bytes;  ///< Temporary memory, on the tile that needs most.
};

/// A planner's choices, for the report. A dot in a name nests it.
using PlanFact =
    std::variant<Count, bool, std::string, std::vector<Count>, std::vector<std::string>>;
using PlanFacts = std::vector<std::pair<std::string, PlanFact>>;

/// The vendor's price of an exchange: one sync, and the busiest port's bytes over its rate. It
/// knows nothing of latency, of waiting for other ports, or of paired tiles.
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
  bool m_any = false;
};

}  // namespace tilesim::compiler
