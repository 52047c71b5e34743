#include "models/compiler/planners/reduction/request.hpp"

namespace tilesim::compiler::reduction {

std::vector<Interval> linear_output_parts(Count columns, ElementType type, TileSet tiles) {
  constexpr Count least_vectors_per_tile = 4;
  const Count lanes = lanes_of(type);
  return split_evenly(columns, {lanes, tiles.size, least_vectors_per_tile * lanes});
}

}  // namespace tilesim::compiler::reduction
