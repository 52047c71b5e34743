#pragma once

#include <cstdint>
#include <string>

#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// What a number measures. The base units are the byte, the hertz, the byte per second and the
/// picosecond; a plain number has none.
enum class Dimension : std::uint8_t { Plain, Size, Frequency, Rate, Time };

struct Bounds {
  Count least = 0;
  Count most = INT64_MAX;
};

/// Reads "624 KiB" or "7.1 GB/s" as a whole number of base units. Only a size may lack its unit.
Count read_quantity(const Field& field, Dimension dimension, Bounds bounds);

/// The shortest exact text that `read_quantity` reads back.
std::string write_quantity(Count value, Dimension dimension);

}  // namespace tilesim::input
