#pragma once

#include <optional>

#include "models/compiler/ops/sparse_attributes.hpp"
#include "models/kernels/sparse/loops.hpp"
#include "models/kernels/sparse/meta_info.hpp"

/// In the names here, x runs over a layer's outputs, y over its inputs and z over its batch.
namespace tilesim::sparse {

/// The largest block with a kernel whose edge divides the user's, if there is one.
std::optional<Count> working_block(Count edge, ElementType data);

/// All that the planner decides.
struct Choice {
  Xyz partition;
  bool gradient_on_amp = false;
  bool buckets_move = false;  ///< In the weight gradient. Otherwise its inputs do.

  bool operator==(const Choice&) const = default;
};

/// Occupied rows, and the entries in each.
struct RowShape {
  Count rows = 0;
  Count entries = 0;

  bool operator==(const RowShape&) const = default;
};

/// What a uniform pattern is expected to put in a rectangle of blocks.
RowShape expected_shape(Count rows, Count columns, double density);

struct BucketSizes {
  Count blocks = 0;
  Count words = 0;
  Count gradient_words = 0;  ///< Of the input gradient's own meta-info, if it has any.

  bool operator==(const BucketSizes&) const = default;
};

/// What follows from a choice. A *cell* is a rectangle of the matrix, and has a bucket for each
/// part of the batch. Bucket (i, j, k) is number (i * py + j) * pz + k.
struct Geometry {
  Layer layer;
  Choice choice;
  Count workers = 0;
  Count batch_grain = 1;
  Xyz grains;    ///< Of the whole layer.
  Xyz per_tile;  ///< In grains.

  Geometry(const Layer& given, const Choice& chosen, Count worker_count);

  const Xyz& partition() const { return choice.partition; }
  Count buckets() const { return partition().product(); }
  /// A tile's share, in elements.
  Xyz extent() const {
    return {per_tile.x * layer.block, per_tile.y * layer.block, per_tile.z * batch_grain};
  }

  /// In 16 bits.
  bool offsets_fit() const;
  /// Whether they do, the parts are even in the batch, and none is empty.
  bool is_feasible() const;
  SparseMethod method(Pass pass) const;
  MetaFormat meta_format(bool transposed) const;
  BucketSizes bucket_sizes(Count exchange_bytes) const;
  /// The elements that hold a bucket's values.
  Count bucket_elements(Count blocks) const;

  Count bucket_at(Xyz position) const;
  Xyz position_of(Count bucket) const;
  /// Among the layer's tiles.
  Count tile_of(Xyz position, Pass pass) const;
};

}  // namespace tilesim::sparse
