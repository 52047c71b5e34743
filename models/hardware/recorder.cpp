#include "models/hardware/recorder.hpp"

#include <algorithm>
#include <bit>

namespace tilesim::hardware {
namespace {

/// Idle time is not recorded: it is whatever the other states leave.
constexpr Count busy_states = index(TileState::Idle);

/// Groups the tiles into bands, about as many over all the chips as a chart has room for.
std::vector<Band> bands_for(const Recorder::Options& options) {
  constexpr Count room = 8;
  const Count compute_tiles = options.tiles - options.io_tiles;
  const Count per_chip = std::clamp<Count>(room / options.chips, 1, compute_tiles);
  std::vector<Band> bands;
  for (Count chip = 0; chip < options.chips; ++chip) {
    for (Count band = 0, first = 0; band < per_chip; ++band) {
      bands.push_back({chip, {id_at<TileId>(first), even_share(compute_tiles, per_chip, band)}});
      first += bands.back().tiles.size;
    }
    if (options.io_tiles > 0) {
      bands.push_back({chip, {id_at<TileId>(compute_tiles), options.io_tiles}});
    }
  }
  return bands;
}

Occupancy occupancy_for(std::size_t bands) {
  constexpr std::size_t all_bins = 1 << 16;
  constexpr std::size_t most_bins = 2048;
  const std::size_t bins = std::min(std::bit_floor(all_bins / bands), most_bins);
  return {static_cast<Count>(bands) * busy_states, static_cast<Count>(bins)};
}

void cut(std::optional<Cycles>& cut_at, Period dropped) {
  cut_at = std::min(cut_at.value_or(dropped.begin), dropped.begin);
}

}  // namespace

Recorder::Recorder(const Options& options)
    : m_options(options), m_occupancy(occupancy_for(bands_for(options).size())) {
  m_trace.chips = options.chips;
  m_trace.bands = bands_for(options);
  for (Count band = 0; band < std::ssize(m_trace.bands); ++band) {
    m_band_of_tile.insert(m_band_of_tile.end(), m_trace.bands[band].tiles.size, band);
  }
  for (const Count tile : options.chosen_tiles) {
    m_trace.tiles.try_emplace(tile);
  }
}

bool Recorder::follows(Count chip) const {
  return chip < m_trace.chips ||
         std::ranges::any_of(
             m_options.chosen_tiles, [&](Count tile) { return tile / m_options.tiles == chip; });
}

// The functions that tiles call are not inlined, to keep the tile's loop small when nothing is
// recorded.
[[gnu::noinline]] void Recorder::note_state(Count chip, TileId tile, const StateRun& run) {
  if (run.state == TileState::Idle || run.time.begin == run.time.end) {
    return;
  }
  const Count number = chip * m_options.tiles + index(tile);
  if (chip < m_trace.chips) {
    m_occupancy.add(m_band_of_tile[number] * busy_states + index(run.state), run.time);
  }
  if (const auto chosen = m_trace.tiles.find(number); chosen != m_trace.tiles.end()) {
    if (++m_state_runs <= m_options.most_state_runs) {
      chosen->second.push_back(run);
    } else {
      cut(m_trace.tiles_cut_at, run.time);
    }
  }
}

bool Recorder::has_room_for(Period time) {
  if (std::ssize(m_trace.statements) + std::ssize(m_trace.movements) >= m_options.most_runs) {
    cut(m_trace.cut_at, time);
  }
  return !m_trace.cut_at;
}

[[gnu::noinline]] void Recorder::note_statement(const StatementRun& run) {
  if (run.chip < m_trace.chips && run.time.end > run.time.begin && has_room_for(run.time)) {
    m_trace.statements.push_back(run);
  }
}

[[gnu::noinline]] void Recorder::note_sync(TileSetId set, const StatementRun& run) {
  const auto last = m_last_syncs.find({run.chip, set});
  StatementRun* known = last != m_last_syncs.end() ? &m_trace.statements[last->second] : nullptr;
  if (known != nullptr && known->statement == run.statement &&
      known->time.begin == run.time.begin) {
    known->time.end = std::max(known->time.end, run.time.end);
    return;
  }
  const std::size_t position = m_trace.statements.size();
  note_statement(run);
  if (position < m_trace.statements.size()) {
    m_last_syncs[{run.chip, set}] = position;
  }
}

void Recorder::note_movement(const MovementRun& run) {
  if (run.chip < m_trace.chips && has_room_for(run.time)) {
    m_trace.movements.push_back(run);
  }
}

void Recorder::note_end(Cycles end, std::vector<Skip> skips) {
  m_trace.end = end;
  m_trace.skips = std::move(skips);
}

Trace Recorder::finish() && {
  const Cycles end = m_trace.end;
  m_occupancy.cover(end);
  const Cycles width = m_trace.bin_cycles = m_occupancy.bin_cycles();
  Count row = 0;
  for (Band& band : m_trace.bands) {
    for (Cycles begin; begin < end; begin += width) {
      band.bins.emplace_back()[TileState::Idle] = std::min(width, end - begin) * band.tiles.size;
    }
    for (Count state = 0; state < busy_states; ++state) {
      const std::vector<Cycles> busy = m_occupancy.of(row++);
      for (std::size_t bin = 0; bin < band.bins.size(); ++bin) {
        band.bins[bin].cycles.at(state) = busy[bin];
        band.bins[bin][TileState::Idle] -= busy[bin];
      }
    }
  }
  return std::move(m_trace);
}

}  // namespace tilesim::hardware
