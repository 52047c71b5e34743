#pragma once

#include <span>
#include <vector>

#include "models/kernels/sparse/meta_info.hpp"

namespace tilesim::kernels {

/// The cell of every subgroup in a layer's buckets. It tells what a tile will find in a bucket,
/// without reading the meta-info.
class SubgroupIndex {
 public:
  SubgroupIndex(std::span<const MetaWords> buckets, const MetaFormat& format);

  /// A key for the work of a tile that scans a bucket for a cell. If it finds the cell, the key is
  /// odd and names that subgroup. Otherwise it is even, and tells only how many the tile skips.
  Count work_key(Count bucket, Count cell) const {
    const Count first = m_first_subgroup[bucket];
    const Count end = m_first_subgroup[bucket + 1];
    for (Count subgroup = first; subgroup < end; ++subgroup) {
      if (m_cells[subgroup] == cell) {
        return 2 * subgroup + 1;
      }
    }
    return 2 * (end - first);
  }

 private:
  std::vector<Count> m_first_subgroup;  ///< By bucket, and then the number of subgroups.
  std::vector<MetaWord> m_cells;        ///< By subgroup.
};

}  // namespace tilesim::kernels
