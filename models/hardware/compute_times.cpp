#include "models/hardware/compute_times.hpp"

#include <algorithm>
#include <array>

#include "models/core/stretches.hpp"
#include "models/hardware/barrel.hpp"

namespace tilesim::hardware {
namespace {

/// Work is dealt about evenly, so neighbouring tiles have only a few kinds of it.
constexpr std::size_t tiles_remembered = 6;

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

}  // namespace

TileTimes compute_times(const Compute& compute, const Machine& machine, Counters& counters) {
  std::vector<std::optional<Cycles>> by_tile(machine.tiles);
  std::array<TimedTile, tiles_remembered> recent{};
  std::size_t timed = 0;
  for_each_stretch(std::span(compute.launches), &Launch::tile, [&](std::span<const Launch> own) {
    auto* known = std::ranges::find_if(
        recent, [&](const TimedTile& other) { return work_alike(own, other.launches); });
    if (known == recent.end()) {
      known = &recent.at(timed++ % recent.size());
      counters.add(known->counters, known->uses);
      *known = {own, {}, {}};
      known->cycles = compute_set_cycles(own, machine.tile, known->counters);
    }
    ++known->uses;
    by_tile[index(own.front().tile)] = known->cycles;
  });
  for (const TimedTile& tile : recent) {
    counters.add(tile.counters, tile.uses);
  }
  return TileTimes(by_tile);
}

}  // namespace tilesim::hardware
