#include "models/energy/area.hpp"

namespace tilesim::energy {
namespace {

constexpr double bytes_per_mib = 1024 * 1024;
constexpr double bytes_per_gb = 1e9;

double gb_per_s(BytesPerSecond rate) {
  return static_cast<double>(rate.count()) / bytes_per_gb;
}

double area_for(Count units, SquareNanometres each) {
  return static_cast<double>(units) * mm2_of(each);
}

}  // namespace

double mm2_of(SquareNanometres area) {
  return static_cast<double>(area.count()) / square_nanometres_per_mm2;
}

std::optional<Area> area_of(const Machine& machine) {
  using enum AreaPart;
  const AreaParameters& each = machine.area;
  if (!each.known) {
    return std::nullopt;
  }
  const TileParameters& tile = machine.tile;
  const auto tiles = static_cast<double>(machine.tiles);
  const Count macs = tile.amp_units * tile.amp_macs.at(index(MatrixMode::HalfToHalf));
  Area area;
  area[Sram] = tiles * area_for(tile.memory.count(), each.sram_mib) / bytes_per_mib;
  area[Matrix] = tiles * area_for(macs, each.matrix_mac);
  area[TileLogic] = tiles * (mm2_of(each.tile) + area_for(tile.workers, each.worker) +
                             area_for(tile.vector_bytes.count(), each.vector_byte));
  // Each tile drives its own wires, and every receiver selects among them all.
  area[Exchange] = tiles * tiles * area_for(machine.exchange.bytes_per_cycle, each.crosspoint);
  area[Links] = gb_per_s(machine.link.bandwidth) * mm2_of(each.link_gb_per_s);
  if (machine.remote.attached) {
    area[Attached] = gb_per_s(machine.remote.bandwidth) * mm2_of(each.attached_gb_per_s);
  }
  area[Other] = mm2_of(each.fixed);
  return area;
}

}  // namespace tilesim::energy
