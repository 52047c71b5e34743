#include "models/compiler/planners/sparse/mapping.hpp"

namespace tilesim::compiler::sparse {

PerDimension Mapping::tile_strides(const PerDimension& partitions) const {
  PerDimension strides{};
  for (std::size_t dimension = 0; dimension < ranks.size(); ++dimension) {
    Count stride = 1;
    for (std::size_t other = 0; other < ranks.size(); ++other) {
      const bool varies_faster = ranks.at(other) > ranks.at(dimension);
      stride *= varies_faster ? partitions.at(other) : 1;
    }
    strides.at(dimension) = partitions.at(dimension) > 1 ? stride : 0;
  }
  return strides;
}

}  // namespace tilesim::compiler::sparse
