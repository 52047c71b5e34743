#include "models/compiler/planners/sparse/visits.hpp"

namespace tilesim::compiler::sparse {
namespace {

/// `Geometry::shifted` and `cell_of`, from tables. Timing asks for every tile's visit in every
/// iteration, and their divisions would take most of its time.
class ShiftTable {
 public:
  /// `direction` is 1 to follow the loops' offsets, or -1 to go against them.
  ShiftTable(const Geometry& geometry, const LoopSteps& steps, Count direction)
      : m_parts(geometry.partition()) {
    for (Count bucket = 0; bucket < geometry.buckets(); ++bucket) {
      m_positions.push_back(geometry.position_of(bucket));
      m_cells.push_back(geometry.cell_of(bucket));
    }
    for (const auto& [x, y, z] : offsets_of(steps)) {
      const Count from_first = geometry.shifted(0, {direction * x, direction * y, direction * z});
      m_offsets.push_back(geometry.position_of(from_first));
    }
  }

  Count cell_of(Count bucket) const { return m_cells[bucket]; }

  Count shifted(Count bucket, Count iteration) const {
    const Xyz& position = m_positions[bucket];
    const Xyz& offset = m_offsets.at(iteration);
    const auto moved_along = [&](Axis axis) {
      const bool wraps = position.*axis + offset.*axis >= m_parts.*axis;
      return offset.*axis - (wraps ? m_parts.*axis : 0);
    };
    const Count cells_moved = moved_along(&Xyz::x) * m_parts.y + moved_along(&Xyz::y);
    return bucket + cells_moved * m_parts.z + moved_along(&Xyz::z);
  }

 private:
  Xyz m_parts;
  std::vector<Xyz> m_positions;  ///< By bucket.
  std::vector<Count> m_cells;    ///< By bucket.
  std::vector<Xyz> m_offsets;    ///< By iteration. Each is less than one lap, and forwards.
};

/// By bucket: the run of so many consecutive buckets in which it lies. Runs of 0 are empty.
std::vector<Interval> runs_of_buckets(Count buckets, Count length) {
  std::vector<Interval> runs(buckets);
  for (Count bucket = 0; length > 0 && bucket < buckets; ++bucket) {
    const Count first = bucket / length * length;
    runs[bucket] = {first, first + length};
  }
  return runs;
}

}  // namespace

Visits visits_of_shifted_buckets(const Geometry& geometry, const LoopSteps& steps,
                                 Count distributed) {
  return [table = ShiftTable(geometry, steps, -1),
          runs = runs_of_buckets(geometry.buckets(), distributed)](Count own, Count iteration) {
    const Count visitor = table.shifted(own, iteration);
    const bool is_done = visitor >= runs[own].begin && visitor < runs[own].end;
    return kernels::BucketVisit{is_done ? kernels::BucketVisit::no_cell : table.cell_of(own),
                                visitor};
  };
}

Visits visits_of_shifted_inputs(const Geometry& geometry, const LoopSteps& steps) {
  return [table = ShiftTable(geometry, steps, 1)](Count own, Count iteration) {
    return kernels::BucketVisit{table.cell_of(table.shifted(own, iteration)), own};
  };
}

}  // namespace tilesim::compiler::sparse
