#pragma once

#include <algorithm>
#include <vector>

#include "models/tensor/interval.hpp"

namespace tilesim::compiler {

/// Cuts [0, extent) into parts of `size`. The last may be smaller.
inline std::vector<Interval> cut_into(Count extent, Count size) {
  std::vector<Interval> parts;
  for (Count begin = 0; begin < extent; begin += size) {
    parts.push_back({begin, std::min(begin + size, extent)});
  }
  return parts;
}

}  // namespace tilesim::compiler
