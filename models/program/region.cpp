#include "models/program/region.hpp"

#include <algorithm>
#include <ranges>

namespace tilesim {

Region Region::strided(VariableId variable, Count offset, std::span<const Loop> nest) {
  Region region{variable, offset, 1};
  for (const Loop& loop : std::views::reverse(nest)) {
    if (loop.count == 1) {
      continue;
    }
    if (region.loops.empty() && loop.stride == region.run) {
      region.run *= loop.count;
    } else if (!region.loops.empty() &&
               loop.stride == region.loops.back().count * region.loops.back().stride) {
      region.loops.back().count *= loop.count;
    } else {
      region.loops.push_back(loop);
    }
  }
  std::ranges::reverse(region.loops);
  return region;
}

}  // namespace tilesim
