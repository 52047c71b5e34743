#pragma once

#include <deque>
#include <map>

#include "models/hardware/chip_context.hpp"
#include "models/hardware/sockets.hpp"
#include "models/hardware/sync_network.hpp"

namespace tilesim::hardware {

/// A chip's end of its chip links, or of its host link and any attached memory.
///
/// Parameters: `exchange.bytes_per_cycle`, `gateway.packet_*`.
/// Behaviour:  when a transfer's tiles have synced, it posts a transaction for each movement, and
///             lets the tiles go on when all are answered. A movement is no quicker than its
///             busiest tile's port, or through the gateway than its packets. No packet spans two
///             buffers. A payload has data when values are computed, and always on its way to a
///             user's own model. It has sockets for each replica that the chip stands for, and
///             makes the transactions of them all.
class OffChipPort final : public sc_core::sc_module {
 public:
  struct Options {
    bool leads_outside = true;  ///< To a gateway, or to the links.
    bool leads_to_memory = false;
    /// Whether no other port uses what lies behind this one, and its own transfers never overlap.
    /// An action then takes equally long each time, and is simulated only once.
    bool is_alone = false;
  };

  /// `memory_of` is null unless values are computed.
  OffChipPort(const sc_core::sc_module_name& name, ChipContext& chip, SyncNetwork& sync,
              Memories memory_of, Options options);

  // Each is in the order of `stands_for`, or is empty if the port does not lead there.
  std::deque<Initiator> outside;
  std::deque<Initiator> attached_memory;

  void start(StatementId statement, TileSetId set, const Release& release);

  /// What a tile set's transfer still waits for, in words. Empty if it has none under way.
  std::string awaited_by(TileSetId set) const;

 private:
  /// One replica's movement, in a transfer that is under way.
  struct Posted {
    TileSetId set{};
    const Movement& movement;
    Transaction::Handle transaction;
    bool is_answered = false;
  };

  struct OpenTransfer {
    StatementId statement{};
    Release release;
    std::deque<Posted> posted{};  ///< By replica, and then by movement.
    Count unanswered = 0;
  };

  /// The cycles of a transfer, from its last tile's arrival.
  struct KnownTimes {
    Cycles to_release;
    Cycles to_end;
  };

  bool goes_to_attached_memory(const Movement& movement) const {
    return movement.medium == Medium::Remote && !attached_memory.empty();
  }
  Count next_resource(const Movement& movement, ChipAddress address);
  Transaction::Handle transaction_for(const Movement& movement, MovementSize size,
                                      ChipAddress address, const Release& release);
  void post(Initiator& initiator, Posted& posted);
  void note_answer(Posted& posted);
  void finish(TileSetId set);
  Memories memories_for(StatementId statement) const;

  ChipContext& m_chip;
  SyncNetwork& m_sync;
  Memories m_memory_of;
  bool m_is_alone;
  std::map<ActionId, KnownTimes> m_known;  ///< Filled only if the port is alone.
  Count m_serial = 0;
  /// By replica, direction and first slot: how often a movement with several slots has run.
  std::map<std::tuple<Count, Direction, Count>, Count> m_slot_uses;
  std::map<TileSetId, OpenTransfer> m_open_transfers;
};

}  // namespace tilesim::hardware
