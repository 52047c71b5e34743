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

Count Region::runs() const {
  Count product = 1;
  for (const Loop& loop : loops) {
    product *= loop.count;
  }
  return product;
}

Count Region::end() const {
  Count last = offset + run;
  for (const Loop& loop : loops) {
    last += (loop.count - 1) * loop.stride;
  }
  return last;
}

bool Region::starts_aligned(ElementType type, Count unit_bytes) const {
  return fills(type, offset, unit_bytes) && std::ranges::all_of(loops, [&](const Loop& loop) {
           return fills(type, loop.stride, unit_bytes);
         });
}

}  // namespace tilesim
