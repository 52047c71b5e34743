#pragma once

#include <span>
#include <vector>

#include "models/kernels/reduction.hpp"

namespace tilesim::reduction {

/// What decides which vertex suits a list of regions, beside the regions themselves.
struct Selection {
  ReduceParameters parameters;
  bool first_stage = false;  ///< The partials are the user's own, so gathering them costs more.
};

/// The first specialisation whose conditions all the regions meet together.
Specialisation select(std::span<const ReductionRegion> regions, const Selection& selection);

/// One worker's vertices. Where only a general one would take the whole list, runs that a
/// specialised one can take are peeled off.
std::vector<ReductionTask> specialise(std::vector<ReductionRegion> regions,
                                      const Selection& selection);

}  // namespace tilesim::reduction
