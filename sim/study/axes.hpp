#pragma once

#include "sim/input/settings/field.hpp"
#include "sim/study/point.hpp"

namespace tilesim::study {

struct SweepAxis {
  std::string name;
  std::vector<Choice> choices;
  std::vector<std::string> notes{};  ///< Notes on the parts of its CSV table that were ignored.

  /// The keys that its choices set, in order of first appearance.
  std::vector<std::string> keys() const;
};

/// Whether a key has a prefix that a study may set.
bool is_study_key(std::string_view key);

/// Throws an InputError unless `is_study_key` holds.
void check_study_key(const std::string& key, const Origin& origin);

/// Reads one entry of a study's `sweep`: a key with its values, or a name with a list or table of
/// points.
SweepAxis read_sweep_axis(const input::Field& field);

}  // namespace tilesim::study
