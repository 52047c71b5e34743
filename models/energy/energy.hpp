#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>

#include "models/hardware/profile.hpp"

namespace tilesim::energy {

enum class EnergyPart : std::uint8_t {
  Idle,
  Matrix,
  Vector,
  Sram,
  Code,
  Exchange,
  Link,
  Host,
  Remote,
};

inline constexpr auto energy_part_names = std::to_array<std::string_view>(
    {"idle", "matrix", "vector", "sram", "code", "exchange", "link", "host", "remote"});

struct Energy {
  std::array<double, energy_part_names.size()> parts{};  ///< In joules.

  double& operator[](EnergyPart part) { return parts.at(index(part)); }
  double operator[](EnergyPart part) const { return parts.at(index(part)); }
  double joules() const { return std::accumulate(parts.begin(), parts.end(), 0.0); }
};

double watts_of(Microwatts power);

/// The energy that time and events cost on one machine. The machine's keys give the costs for a
/// reference chip. This class scales them by the voltage, the clock, the tile's memory and the
/// die's area.
class EnergyPrices {
 public:
  /// The machine must outlive this object.
  explicit EnergyPrices(const Machine& machine);

  /// The power that one chip draws at all times, whether it works or waits.
  double idle_watts() const;

  /// The energy of the counted events. Its `Idle` part is 0.
  Energy of(const hardware::Counters& counters) const;

 private:
  double flop_joules(const std::array<Count, matrix_mode_count>& flops) const;

  const Machine& m_machine;
  const EnergyParameters& m_costs;
  double m_voltage;
  double m_voltage_squared;  ///< It scales all switching energy on the chip.
  double m_relative_area;    ///< The die's area over the reference chip's, or 1 if it is not known.
  double m_sram_byte_joules;  ///< The joules to read or write one byte of tile memory.
};

}  // namespace tilesim::energy
