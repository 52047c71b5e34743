#pragma once

#include <span>
#include <vector>

#include "models/kernels/reduction.hpp"

namespace tilesim::compiler::reduction {

/// What the choice of vertex depends on, apart from the regions.
struct Selection {
  kernels::ReduceParameters parameters;
  bool first_stage = false;  ///< The partials are the input tensor, which may be scattered.
};

/// Whether both regions are regular, and each row of `b` starts where the same row of `a` ends.
bool side_by_side(const kernels::ReductionRegion& a, const kernels::ReductionRegion& b);

/// The first specialisation whose conditions all the regions meet together.
kernels::Specialisation select(std::span<const kernels::ReductionRegion> regions,
                               const Selection& selection);

/// Chooses one worker's vertices. If only a general vertex can take all its regions, each run of
/// them that suits a specialised vertex gets one of its own.
std::vector<kernels::ReductionTask> specialise(std::vector<kernels::ReductionRegion> regions,
                                               const Selection& selection);

}  // namespace tilesim::compiler::reduction
