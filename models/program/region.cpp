#include "models/program/region.hpp"

#include <ranges>

namespace tilesim {

Region Region::strided(VariableId variable, Count offset, std::span<const Loop> nest) {
  Region region{variable, offset, 1};
  for (const Loop& loop : std::views::reverse(nest)) {
    region.repeat(loop);
  }
  return region;
}

}  // namespace tilesim
