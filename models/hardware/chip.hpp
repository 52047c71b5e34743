#pragma once

#include <optional>
#include <vector>

#include "models/hardware/off_chip_port.hpp"
#include "models/hardware/tile.hpp"
#include "models/hardware/tile_array.hpp"

namespace tilesim::hardware {

/// Tiles, joined by one exchange fabric and one sync network, with ports to the outside.
///
/// Parameters: `tiles`.
/// Behaviour:  every tile starts the program at cycle 0. Each is a module of its own if values or a
///             trace are wanted, or if the chip's transfers may overlap. Otherwise one `TileArray`
///             stands for them all.
class Chip final : public sc_core::sc_module {
 public:
  struct Options {
    const MemoryMap* memory_map = nullptr;  ///< If set, the tiles get memories and compute values.
    std::span<const TileId> build_order{};
    /// Called when all the tiles reach the sync that begins a step. The callee must later call
    /// `begin_step`.
    std::function<void(const Release&)> on_step{};
  };

  Chip(const sc_core::sc_module_name& name, const ChipContext& context, Options options);
  ~Chip() override;

  /// A chip has only the ports that its program uses.
  std::optional<OffChipPort> host_link;
  std::optional<OffChipPort> link_port;

  const ChipContext& context() const { return m_context; }
  TileMemory& memory(TileId tile);

  /// These two may be called only while the chip waits at the sync that begins a step.
  const Cursor& cursor() { return m_array ? m_array->cursor() : m_tiles.front()->cursor(); }
  void begin_step(const Release& release, Count skipped_turns);

  /// Must come before `add_to`, unless the program has ended.
  void settle();

  /// Appends the chip's tile cycles and counters to a profile. Tiles whose clocks are behind `time`
  /// count as idle until then.
  void add_to(Profile& profile, Cycles time) const;
  Cycles latest_clock() const;

  /// Descriptions of what the tiles are still waiting for, to report a deadlock.
  std::vector<std::string> waits() const;

 private:
  bool is_only_timed() const { return !m_context.memory && m_context.recorder == nullptr; }
  void add_ports();
  void add_tiles(std::span<const TileId> build_order);
  bool hold(StatementId statement, TileSetId set, const Release& release);
  void run_call(StatementId entry);
  std::string awaited_at(const SyncWait& wait) const;

  ChipContext m_context;
  std::function<void(const Release&)> m_on_step;
  SyncNetwork m_sync;
  ExchangeFabric m_fabric;
  std::optional<TileArray> m_array;
  /// Empty if there is an array. They are built in place, and contiguous for the CPU's cache.
  std::vector<std::optional<Tile>> m_tiles;
  std::optional<BulkRunner> m_call_runner;  ///< For the calls at which `m_tiles` pause.
};

}  // namespace tilesim::hardware
