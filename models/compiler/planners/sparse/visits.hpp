#pragma once

#include "models/compiler/planners/sparse/propagation.hpp"
#include "models/kernels/sparse/bucket_vertex.hpp"

/// Which cell and which bucket each tile has at each compute of the propagation loops.
namespace tilesim::compiler::sparse {

/// Gives the visit for the number of a tile's own bucket, and an iteration.
using Visits = std::function<kernels::BucketVisit(Count, Count)>;

/// For a pass that shifts the buckets. The initial distribution has given each tile a run of
/// `distributed` consecutive ones. It skips those, since their entries would be added twice.
Visits visits_of_shifted_buckets(const Geometry& geometry, const LoopSteps& steps,
                                 Count distributed = 0);

/// For a pass that shifts the inputs.
Visits visits_of_shifted_inputs(const Geometry& geometry, const LoopSteps& steps);

}  // namespace tilesim::compiler::sparse
