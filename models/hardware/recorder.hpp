#pragma once

#include "models/hardware/occupancy.hpp"

namespace tilesim {

/// Writes down what the modules do, and changes none of it.
class Recorder {
 public:
  struct Options {
    Count chips = 1;  ///< The first so many are followed.
    Count tiles = 1;  ///< Per chip.
    Count io_tiles = 0;
    std::vector<Count> chosen_tiles{};  ///< Numbered through the chips.
    Count most_runs = 100'000;          ///< Of statements and movements.
    Count most_state_runs = 200'000;
  };

  explicit Recorder(const Options& options);

  bool follows(Count chip) const;

  void note_state(Count chip, TileId tile, const StateRun& run);
  void note_statement(const StatementRun& run);
  /// Each tile that waited for one sync tells of it, and the one that stayed longest counts.
  void note_sync(TileSetId set, const StatementRun& run);
  void note_movement(const MovementRun& run);
  void note_end(Cycles end, Skip skip);

  Trace finish() &&;

 private:
  bool has_room_for(Period time);

  Options m_options;
  Trace m_trace;
  std::vector<Count> m_band_of_tile;  ///< Numbered through the chips.
  Occupancy m_occupancy;              ///< A row per band and state.
  std::map<std::pair<Count, TileSetId>, std::size_t> m_last_syncs;
  Count m_state_runs = 0;
};

}  // namespace tilesim
