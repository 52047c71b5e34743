#pragma once

#include "models/hardware/occupancy.hpp"

namespace tilesim::hardware {

/// Collects a trace of bounded size from the hardware's modules, without affecting the simulation.
class Recorder {
 public:
  struct Options {
    Count chips = 1;  ///< How many chips are traced, from chip 0.
    Count tiles = 1;  ///< Per chip.
    Count io_tiles = 0;
    /// Tiles whose every state is traced, numbered across chips.
    std::vector<Count> chosen_tiles{};
    Count most_runs = 100'000;  ///< The cap on recorded statements and movements.
    Count most_state_runs = 200'000;
  };

  explicit Recorder(const Options& options);

  bool follows(Count chip) const;

  void note_state(Count chip, TileId tile, const StateRun& run);
  void note_statement(const StatementRun& run);
  /// Records a sync. Every tile that waited reports it, and the longest stay is kept.
  void note_sync(TileSetId set, const StatementRun& run);
  void note_movement(const MovementRun& run);
  void note_end(Cycles end, std::vector<Skip> skips);

  Trace finish() &&;

 private:
  bool has_room_for(Period time);

  Options m_options;
  Trace m_trace;
  std::vector<Count> m_band_of_tile;  ///< By tile, numbered across chips.
  Occupancy m_occupancy;              ///< A row per band and state.
  std::map<std::pair<Count, TileSetId>, std::size_t> m_last_syncs;
  Count m_state_runs = 0;
};

}  // namespace tilesim::hardware
