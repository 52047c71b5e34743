#pragma once

#include <optional>

#include "models/compiler/ops/sparse_attributes.hpp"
#include "models/compiler/planners/sparse/mapping.hpp"
#include "models/kernels/sparse/loops.hpp"
#include "models/kernels/sparse/meta_info.hpp"

/// In the names here, x runs over a layer's outputs, y over its inputs and z over its batch.
namespace tilesim::compiler::sparse {

/// One of x, y and z.
using Axis = Count Xyz::*;

/// The largest block edge that has a kernel and divides the user's edge, if there is one.
std::optional<Count> working_block(Count edge, ElementType data, bool is_static = false);

/// One candidate of the planner's search.
struct Choice {
  Xyz partition;
  bool gradient_on_amp = false;  ///< The weight gradient uses the matrix unit (AMP).
  bool buckets_move = false;     ///< The weight gradient exchanges buckets, not inputs.

  bool operator==(const Choice&) const = default;
};

/// The number of rows that have entries, and the number of entries in each.
struct RowShape {
  Count rows = 0;
  Count entries = 0;

  bool operator==(const RowShape&) const = default;
};

/// The expected shape of a uniform random pattern, in a rectangle of so many blocks.
RowShape expected_shape(Count rows, Count columns, double density);

/// The capacity of a bucket: in blocks of values, and in words of meta-info.
struct BucketSizes {
  Count blocks = 0;
  Count words = 0;
  Count gradient_words = 0;  ///< Of the transposed meta-info; 0 if buckets are shared.

  bool operator==(const BucketSizes&) const = default;
};

/// The plan that all the passes of a layer share: how it is split, and which tile takes each part.
///
/// Each group's matrix is cut into px by py rectangles, called *cells*, and the batch into pz
/// parts. A cell has one bucket for each part of the batch, and each bucket has a tile of its own.
/// The bucket at position (i, j, k) of group g is number ((g * px + i) * py + j) * pz + k.
struct Geometry {
  Layer layer;
  Choice choice;
  Count workers = 0;
  Count batch_grain = 1;
  Xyz grains;    ///< The size of one group, in grains.
  Xyz per_tile;  ///< The size of a tile's part, in grains.

  /// By pass. As in PopLibs, each is in its pass's own order of dimensions: the input gradient
  /// swaps x with y, and the weight gradient swaps y with z.
  std::array<Mapping, all_passes.size()> mappings;
  /// How many partitions of each dimension send their buckets to one another before the first
  /// compute of the forward pass and of the input gradient. Propagation brings the other buckets.
  PerDimension initial_distribution;

  Geometry(const Layer& given, const Choice& chosen, Count worker_count);

  const Xyz& partition() const { return choice.partition; }
  /// The partitions of the groups. As in PopLibs, no two groups share a tile.
  Count group_split() const { return layer.groups; }
  Count buckets_per_group() const { return partition().product(); }
  Count buckets() const { return group_split() * buckets_per_group(); }
  Count cells() const { return buckets() / partition().z; }
  /// How many buckets a tile has after the initial distribution. Their numbers are consecutive.
  Count distributed_buckets() const;
  /// The size of a tile's part, in elements.
  Xyz extent() const {
    return {per_tile.x * layer.block, per_tile.y * layer.block, per_tile.z * batch_grain};
  }

  /// Whether every index and offset fits a 16-bit word of meta-info.
  bool offsets_fit() const;
  /// Whether the offsets fit, the batch divides evenly, and no partition is empty.
  bool is_feasible() const;
  kernels::SparseMethod method(Pass pass) const;
  kernels::MetaFormat meta_format(bool transposed) const;
  BucketSizes bucket_sizes(Count exchange_bytes) const;
  /// The length of a bucket's values, with padding, if it holds so many blocks.
  Count bucket_elements(Count blocks) const;

  Count group_of(Count bucket) const { return bucket / buckets_per_group(); }
  Count cell_of(Count bucket) const { return bucket / partition().z; }
  /// A bucket's position within its group.
  Xyz position_of(Count bucket) const;
  /// The bucket that is `offset` further along each axis. Positions wrap round within the group.
  Count shifted(Count bucket, Xyz offset) const;

  /// The tile that takes a bucket's position in a pass, as an index among the layer's tiles.
  Count tile_of(Count bucket, Pass pass) const;
  /// Whether a pass puts the partitions of an axis on consecutive tiles, where a broadcast is
  /// faster.
  bool is_on_consecutive_tiles(Axis axis, Pass pass) const;
  /// Whether a pass gives each position the tile that stores its bucket, as the forward pass does.
  bool uses_forward_tiles(Pass pass) const;
};

}  // namespace tilesim::compiler::sparse
