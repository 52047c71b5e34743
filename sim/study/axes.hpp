#pragma once

#include "sim/study/point.hpp"

namespace tilesim {

struct SweepAxis {
  std::string name;
  std::vector<Choice> choices;

  /// All that its choices set, as they first appear.
  std::vector<std::string> keys() const;
};

/// One entry of a study's `sweep`: a key and its values, or a name and its points or their table.
SweepAxis read_sweep_axis(const Field& field);

}  // namespace tilesim
