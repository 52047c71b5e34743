#pragma once

#include "models/compiler/planners/sparse/propagation.hpp"
#include "models/kernels/sparse/bucket_vertex.hpp"

/// Which cell and which bucket each tile has at each compute of the propagation loops. These
/// functions return a job with its `visit` and its `work_keys` set.
namespace tilesim::compiler::sparse {

/// For a pass that shifts the buckets. The initial distribution has given each tile a run of
/// `distributed` consecutive ones. It skips those, since their entries would be added twice.
kernels::BucketJob with_shifted_buckets(kernels::BucketJob job, const Geometry& geometry,
                                        const LoopSteps& steps, Count distributed = 0);

/// For a pass that shifts the inputs.
kernels::BucketJob with_shifted_inputs(kernels::BucketJob job, const Geometry& geometry,
                                       const LoopSteps& steps);

}  // namespace tilesim::compiler::sparse
