#include "models/hardware/compute_times.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "models/core/parallel.hpp"
#include "models/core/stretches.hpp"
#include "models/hardware/barrel.hpp"

namespace tilesim::hardware {
namespace {

/// Work is dealt about evenly, so neighbouring tiles have only a few kinds of it.
constexpr std::size_t tiles_remembered = 6;
constexpr Count tiles_worth_a_thread = 512;

struct TimedTile {
  std::span<const Launch> launches;
  Cycles cycles;
  Counters counters;
  Count uses = 0;  ///< The tiles that have this work.
};

bool work_alike(std::span<const Launch> a, std::span<const Launch> b) {
  return std::ranges::equal(
      a, b, [](const Launch& x, const Launch& y) { return x.vertex->works_like(*y.vertex); });
}

/// Times some whole tiles of a compute set, and returns their activity.
Counters time_tiles(std::span<const Launch> launches, const TileParameters& parameters,
                    std::span<std::optional<Cycles>> by_tile) {
  Counters counters;
  std::array<TimedTile, tiles_remembered> recent{};
  std::size_t timed = 0;
  for_each_stretch(launches, &Launch::tile, [&](std::span<const Launch> own) {
    auto* known = std::ranges::find_if(
        recent, [&](const TimedTile& other) { return work_alike(own, other.launches); });
    if (known == recent.end()) {
      known = &recent.at(timed++ % recent.size());
      counters.add(known->counters, known->uses);
      *known = {own, {}, {}};
      known->cycles = compute_set_cycles(own, parameters, known->counters);
    }
    ++known->uses;
    by_tile[index(own.front().tile)] = known->cycles;
  });
  for (const TimedTile& tile : recent) {
    counters.add(tile.counters, tile.uses);
  }
  return counters;
}

}  // namespace

TileTimes compute_times(const Compute& compute, const Machine& machine, Counters& counters) {
  const auto first_from = [&](Count tile) {
    return std::ranges::lower_bound(compute.launches, id_at<TileId>(tile), {}, &Launch::tile);
  };
  std::vector<std::optional<Cycles>> by_tile(machine.tiles);
  std::mutex mutex;
  for_stretches_in_parallel(machine.tiles, tiles_worth_a_thread, [&](Count begin, Count end) {
    const Counters part = time_tiles({first_from(begin), first_from(end)}, machine.tile, by_tile);
    const std::scoped_lock lock(mutex);
    counters.add(part);
  });
  return TileTimes(by_tile);
}

}  // namespace tilesim::hardware
