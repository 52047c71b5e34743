#pragma once

#include <memory>

#include "models/compiler/planners/sparse/partitioner.hpp"
#include "models/tensor/array.hpp"

namespace tilesim::compiler::sparse {

/// A sparsity pattern, distributed over the buckets of a plan.
struct Buckets {
  Geometry geometry;
  BucketSizes planned;
  BucketSizes stored;  ///< Larger than planned if the pattern did not fit.
  std::vector<Bucket> contents;
  Overflow overflow;

  Count elements() const { return geometry.bucket_elements(stored.blocks); }

  /// Calls `visit` for each stored element, with its place among the pattern's elements and its
  /// place in a [buckets, elements] tensor.
  template <class Visit>
  void for_each_element(const Visit& visit) const {
    const Count area = geometry.layer.block * geometry.layer.block;
    for (Count bucket = 0; bucket < std::ssize(contents); ++bucket) {
      Count slot = bucket * elements();
      for (const CellRows& subgroup : contents[bucket]) {
        for (const RowRun& run : subgroup.rows) {
          for (Count element = run.entries.begin * area; element < run.entries.end * area;
               ++element) {
            visit(element, slot++);
          }
        }
      }
    }
  }
};

/// Distributes a pattern over the buckets, and enlarges them until it fits.
Buckets fill_buckets(const Pattern& pattern, const Geometry& geometry, const Machine& machine);

/// Encodes each bucket's meta-info. The transposed form is for an input gradient that does not
/// share the forward pass's.
std::vector<kernels::MetaWords> encode(const Buckets& buckets, const Pattern& pattern,
                                       bool transposed);

/// No element type has 16-bit integers, so the words are stored as the bytes of halves.
inline constexpr ElementType meta_info_type = ElementType::Half;
Array meta_info_array(std::span<const kernels::MetaWords> buckets, Count words);

}  // namespace tilesim::compiler::sparse
