#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "models/fabric/fabric.hpp"
#include "models/hardware/counters.hpp"
#include "models/hardware/tile_times.hpp"
#include "models/program/program.hpp"

namespace tilesim {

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
  Bytes bytes;          ///< Whole words of whole buffers.
  Cycles least_cycles;  ///< For all that go its way in its transfer.
};

/// What an action asks of the hardware, which is the same each time it runs.
struct DecodedAction {
  StatementKind kind{};
  /// How long the vertices or the messages keep each tile. Of a transfer, only who takes part.
  TileTimes times{};
  Counters counters{};
  std::vector<MovementSize> movements{};
};

/// Runs each action through the tile's barrel or the fabric once, and remembers the outcome. So a
/// loop is priced once, and all the chips that run an action share that.
///
/// An action may be decoded as soon as it is compiled, and its vertices and messages freed.
class Decoder {
 public:
  explicit Decoder(const Machine& machine) : m_machine(machine), m_fabric(make_fabric(machine)) {}

  /// Decodes the program's actions that are new to it. Several threads may call this at once.
  void decode(const Program& program);

  /// For an action of a program that has been decoded.
  const DecodedAction& operator[](const std::shared_ptr<const Action>& action) const;

 private:
  DecodedAction decoded(const Action& action) const;
  DecodedAction decoded(const Compute& compute) const;
  DecodedAction decoded(const Exchange& exchange) const;
  DecodedAction decoded(const Transfer& transfer) const;

  const Machine& m_machine;
  std::unique_ptr<const Fabric> m_fabric;
  mutable std::mutex m_mutex;
  std::map<std::shared_ptr<const Action>, DecodedAction> m_known;
};

}  // namespace tilesim
