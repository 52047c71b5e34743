#include "models/kernels/sparse/subgroup_index.hpp"

namespace tilesim::kernels {

SubgroupIndex::SubgroupIndex(std::span<const MetaWords> buckets, const MetaFormat& format)
    : m_first_subgroup{0} {
  for (const MetaWords& words : buckets) {
    for (Subgroup subgroup(words, format); subgroup.exists(); subgroup = subgroup.next()) {
      m_cells.push_back(static_cast<MetaWord>(subgroup.cell()));
    }
    m_first_subgroup.push_back(std::ssize(m_cells));
  }
}

}  // namespace tilesim::kernels
