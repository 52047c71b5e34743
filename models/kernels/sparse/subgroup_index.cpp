#include "models/kernels/sparse/subgroup_index.hpp"

namespace tilesim::kernels {

SubgroupIndex::SubgroupIndex(std::span<const MetaWords> buckets, const MetaFormat& format) {
  for (const MetaWords& words : buckets) {
    BucketEntry entry{.first_subgroup = static_cast<WorkKey>(m_cells.size())};
    for (Subgroup subgroup(words, format); subgroup.exists(); subgroup = subgroup.next()) {
      m_cells.push_back(subgroup.cell());
      entry.cell_bits |= bit_of(subgroup.cell());
      ++entry.subgroups;
    }
    m_buckets.push_back(entry);
  }
}

WorkKey SubgroupIndex::search(Count bucket, Count cell) const {
  const BucketEntry& entry = m_buckets[bucket];
  const WorkKey end = entry.first_subgroup + entry.subgroups;
  for (WorkKey subgroup = entry.first_subgroup; subgroup < end; ++subgroup) {
    if (m_cells[subgroup] == cell) {
      return 2 * subgroup + 1;
    }
  }
  return key_of_skipping(bucket);
}

}  // namespace tilesim::kernels
