#pragma once

#include "sim/input/settings/field.hpp"
#include "sim/study/point.hpp"

namespace tilesim {

struct SweepAxis {
  std::string name;
  std::vector<Choice> choices;
  std::vector<std::string> notes{};  ///< What its table has that was left out.

  /// All that its choices set, as they first appear.
  std::vector<std::string> keys() const;
};

/// Whether a key starts as those that a study can set do.
bool is_study_key(std::string_view key);

/// Refuses any other key.
void check_study_key(const std::string& key, const Origin& origin);

/// One entry of a study's `sweep`: a key and its values, or a name and its points or their table.
SweepAxis read_sweep_axis(const Field& field);

}  // namespace tilesim
