#pragma once

#include "models/kernels/reduction_vertex.hpp"

namespace tilesim {

/// How the general vertex's loops see a region. One with an inner factor is, to them, as many
/// regions as it has outputs.
struct GeneralShape {
  Count regions = 1;
  Count width = 0;
  Count slices = 0;  ///< Of each region.
  Count rows = 0;    ///< Of each region.

  static GeneralShape of(const ReductionRegion& region);
};

/// The General and ScalarRegions vertices, which read lists of slices by the wrap rule.
class GeneralReduction final : public ReductionVertex {
 public:
  explicit GeneralReduction(ReductionTask task);

  Bytes state_bytes() const override;
  void for_each_operand(const OperandVisitor& visit) const override;
  Work work(const WorkContext& context) const override;
  void run(TileMemory& memory, const WorkContext& context) const override;

 private:
  Work assembly_work() const;
  Work compiled_work() const;
  Block pass_over(const GeneralShape& shape, Count lanes, Count setup) const;
  Count row_bundles(const GeneralShape& shape, Count lanes) const;

  std::vector<ReductionRegion> m_regions;  ///< All irregular.
};

}  // namespace tilesim
