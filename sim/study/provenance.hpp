#pragma once

#include <array>

#include "sim/input/settings/field.hpp"

namespace tilesim::study {

enum class MeasuredOn : std::uint8_t { Silicon, VendorModel };
inline constexpr std::array<std::string_view, 2> measured_on_names{"silicon", "vendor_model"};

/// Where a study's measurements come from, and so how much they prove.
struct Provenance {
  MeasuredOn origin = MeasuredOn::Silicon;
  std::string source{};
  std::vector<std::string> fitted{};  ///< The machine keys that were fitted to these measurements.
};

Provenance read_provenance(const input::Field& field);

}  // namespace tilesim::study
