#pragma once

#include "models/kernels/reduction_vertex.hpp"

namespace tilesim::kernels {

/// A region's shape, as the general vertex's loops see it. They treat a region with an inner factor
/// as one region per output.
struct GeneralShape {
  Count regions = 1;
  Count width = 0;
  Count slices = 0;  ///< Slices per region.
  Count rows = 0;    ///< Rows per region.

  static GeneralShape of(const ReductionRegion& region);
};

/// The reduction vertex for irregular partials, of the General and ScalarRegions kinds. It reads
/// lists of slices: see IrregularPartials.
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

  std::vector<ReductionRegion> m_regions;  ///< The regions, all converted to irregular partials.
};

}  // namespace tilesim::kernels
