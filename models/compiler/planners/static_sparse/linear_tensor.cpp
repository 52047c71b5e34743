#include "models/compiler/planners/static_sparse/linear_tensor.hpp"

#include "models/tensor/views.hpp"

namespace tilesim::compiler::static_sparse {
namespace {

/// Each tile's range of addresses. No range cuts a vector or a block.
std::vector<Interval> linear_addresses(Count elements, ElementType type, Count block,
                                       TileSet tiles) {
  return split_evenly(elements, {.grain = std::max(lanes_of(type), block),
                                 .most_parts = tiles.size,
                                 .least_size = least_bytes_per_tile / size_of(type)});
}

}  // namespace

LinearTensor linear_values(const TensorType& type, TileSet tiles) {
  const std::vector<Interval> addresses = linear_addresses(type.elements(), type.element, 1, tiles);
  return {share(dealt(row_major(type.shape), addresses, tiles)), addresses};
}

LinearTensor linear_activations(const TensorType& type, Count padded_batch, Count block,
                                TileSet tiles) {
  const Count channels = type.shape[1];
  Layout order = row_major({padded_batch, channels});
  order.pieces.front().strides = {{block},
                                  Stride::in_blocks(1, block, padded_batch * block, {0, channels})};
  const std::vector<Interval> addresses =
      linear_addresses(padded_batch * channels, type.element, block, tiles);
  return {share(sliced(dealt(order, addresses, tiles), 0, {0, type.shape[0]})), addresses};
}

}  // namespace tilesim::compiler::static_sparse
