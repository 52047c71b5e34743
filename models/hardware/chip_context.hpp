#pragma once

#include "models/hardware/address_map.hpp"
#include "models/hardware/chip_memory.hpp"
#include "models/hardware/loaded_program.hpp"
#include "models/hardware/lockstep.hpp"
#include "models/hardware/statement_ledger.hpp"
#include "models/hardware/tile_clocks.hpp"
#include "models/hardware/timeline.hpp"

namespace tilesim::hardware {

/// A chip's place in the system. A replica's chips have consecutive numbers.
struct ChipAddress {
  Count replica = 0;
  Count chip = 0;  ///< Within the replica.
  Count chips_per_replica = 1;

  Count number() const { return number_of({}); }
  ChipAddress in_replica(Count other) const { return {other, chip, chips_per_replica}; }
  Count number_of(Peer peer) const {
    return peer.replica_for(replica) * chips_per_replica + peer.chip.value_or(chip);
  }
};

/// What the modules of one chip share.
struct ChipContext {
  const Machine& machine;
  Timeline& timeline;
  const LoadedProgram& loaded;
  const AddressMap& address_map;
  Lockstep& lockstep;
  ChipAddress address;
  /// The replicas whose transfers the chip makes: its own, and any that are not built.
  std::span<const Count> stands_for;
  bool has_own_host = true;
  bool has_own_memory = true;
  Recorder* recorder = nullptr;
  const Program& program = loaded.program;
  std::span<const DecodedStatement> statements = loaded.statements;
  /// Whether tiles wait for each other at a function's entry, so that the call can run in bulk.
  bool pauses_at_calls = false;
  TileClocks clocks{machine.tiles};
  StatementLedger ledger{program, recorder, address.number()};
  /// In the order of `loaded.varying`.
  std::vector<Counters> varying_counters = std::vector<Counters>(loaded.varying.size());
  std::optional<ChipMemory> memory{};  ///< Present only when values are computed.

  Counters& counters_of_varying(StatementId statement) {
    return varying_counters[loaded.varying_before(statement)];
  }
};

}  // namespace tilesim::hardware
