#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "models/kernels/sparse/meta_info.hpp"
#include "models/program/keyed_vertex.hpp"

namespace tilesim::kernels {

/// The cell of every subgroup in a layer's buckets. It names the work of a tile that scans a
/// bucket, without reading the meta-info.
class SubgroupIndex {
 public:
  SubgroupIndex(std::span<const MetaWords> buckets, const MetaFormat& format);

  /// For a tile that skips all of a bucket. Such keys are even, and tell only how many subgroups it
  /// skips.
  WorkKey key_of_skipping(Count bucket) const { return 2 * m_buckets[bucket].subgroups; }

  /// For a tile that looks for a cell. If the bucket has it, the key is odd and names its subgroup.
  WorkKey key_of_scan(Count bucket, Count cell) const {
    const bool may_have_cell = (m_buckets[bucket].cell_bits & bit_of(cell)) != 0;
    return may_have_cell ? search(bucket, cell) : key_of_skipping(bucket);
  }

 private:
  struct BucketEntry {
    std::uint64_t cell_bits = 0;  ///< A Bloom filter of its cells, which spares most searches.
    WorkKey first_subgroup = 0;
    WorkKey subgroups = 0;
  };

  static std::uint64_t bit_of(Count cell) {
    constexpr auto bits = std::numeric_limits<std::uint64_t>::digits;
    return std::uint64_t{1} << (static_cast<std::uint64_t>(cell) % bits);
  }
  WorkKey search(Count bucket, Count cell) const;

  std::vector<BucketEntry> m_buckets;
  std::vector<Count> m_cells;  ///< By subgroup.
};

}  // namespace tilesim::kernels
