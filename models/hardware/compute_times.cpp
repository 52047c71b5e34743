#include "models/hardware/compute_times.hpp"

#include "models/hardware/barrel.hpp"

namespace tilesim {

TileTimes ComputeTimes::price(StepId step) const {
  const auto& compute = std::get<Compute>(m_program[step].action);
  TileTimes times;
  for (std::size_t first = 0; first < compute.launches.size();) {
    const TileId tile = compute.launches[first].tile;
    const std::span<const Launch> launches = compute.on(tile);
    times.add(tile, compute_set_cycles(launches, m_tile));
    first += launches.size();
  }
  return times;
}

}  // namespace tilesim
