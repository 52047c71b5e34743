#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string_view>

#include "models/machine/machine.hpp"

/// Energy and area. Public figures calibrate this model, and none validates it.
namespace tilesim::energy {

enum class AreaPart : std::uint8_t { Sram, Matrix, TileLogic, Exchange, Links, Attached, Other };

inline constexpr auto area_part_names = std::to_array<std::string_view>(
    {"sram", "matrix", "tile_logic", "exchange", "links", "attached", "other"});

/// The area of one die.
struct Area {
  std::array<double, area_part_names.size()> parts{};  ///< In mm².

  double& operator[](AreaPart part) { return parts.at(index(part)); }
  double mm2() const { return std::accumulate(parts.begin(), parts.end(), 0.0); }
};

double mm2_of(SquareNanometres area);

/// The area of a machine's die. Empty if the machine has no area figures.
std::optional<Area> area_of(const Machine& machine);

}  // namespace tilesim::energy
