#pragma once

#include <cstdint>
#include <string>

#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// What a number measures. The base units are the byte, the hertz, the byte per second, the
/// picosecond, the attojoule, the microwatt and the square nanometre. A plain number is whole, and
/// a ratio is held in millionths.
enum class Dimension : std::uint8_t {
  Plain,
  Size,
  Frequency,
  Rate,
  Time,
  Energy,
  Power,
  Area,
  Ratio
};

/// How many base units make the unit that reports use: the second, the joule, the watt or the mm².
Count base_units_in_reports(Dimension dimension);

struct Bounds {
  Count least = 0;
  Count most = INT64_MAX;
};

/// Reads "624 KiB" or "7.1 GB/s" as a whole number of base units. A ratio has no unit, and a size
/// may lack its own.
Count read_quantity(const Field& field, Dimension dimension, Bounds bounds);

/// Reads "20 uJ" as 2e-5. A run's figures can be too large to count in base units.
double read_in_report_units(const Field& field, Dimension dimension);

/// The shortest exact text that `read_quantity` reads back.
std::string write_quantity(Count value, Dimension dimension);

}  // namespace tilesim::input
