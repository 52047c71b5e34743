#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

#include "models/fabric/fabric.hpp"
#include "models/hardware/counters.hpp"
#include "models/hardware/tile_times.hpp"
#include "models/program/program.hpp"

namespace tilesim::hardware {

enum class StatementKind : std::uint8_t {
  Compute,
  Exchange,
  Barrier,
  GatewayTransfer,
  LinkTransfer,
  FunctionEntry,
  FunctionReturn,
};

struct MovementSize {
  Bytes bytes;  ///< The size on the wire, with each buffer rounded up to whole words.
  // The least times that the tiles' ports and a gateway's packets allow, for all the transfer's
  // movements in this direction.
  Cycles at_ports{};
  Cycles in_packets{};
  Count tiles = 0;  ///< How many have a part in it.

  Cycles least_cycles() const { return std::max(at_ports, in_packets); }
};

/// What an action asks of the hardware, which is the same each time it runs.
struct DecodedAction {
  StatementKind kind{};
  /// The time that each tile spends on the vertices or messages. For a transfer, it only shows
  /// which tiles take part.
  TileTimes times{};
  Counters counters{};
  std::vector<MovementSize> movements{};
  bool work_varies = false;  ///< The times and counters are then those of the first iteration.
};

/// Times each action once, on the model of the tile or the fabric, and caches the result. Every
/// iteration of a loop, and every chip that runs the action, reuses it.
///
/// An action may be decoded as soon as it is compiled, and its vertices and messages freed.
class Decoder {
 public:
  explicit Decoder(const Machine& machine)
      : m_machine(machine), m_fabric(fabric::make_fabric(machine)) {}

  /// Decodes the program's actions that are new to it. Several threads may call this at once.
  void decode(const Program& program);

  /// The cached result for an action, whose program must have been decoded.
  const DecodedAction& operator[](const std::shared_ptr<const Action>& action) const;

 private:
  DecodedAction decoded(const Action& action) const;
  DecodedAction decoded(const Compute& compute) const;
  DecodedAction decoded(const Exchange& exchange) const;
  DecodedAction decoded(const Transfer& transfer) const;

  const Machine& m_machine;
  std::unique_ptr<const fabric::Fabric> m_fabric;
  mutable std::mutex m_mutex;
  std::map<std::shared_ptr<const Action>, DecodedAction> m_known;
};

}  // namespace tilesim::hardware
