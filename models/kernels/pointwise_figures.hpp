#pragma once

#include <optional>

#include <boost/container/static_vector.hpp>

#include "models/kernels/pointwise.hpp"

namespace tilesim {

/// The instructions of a pointwise kernel's loop, for a worker.
struct PointwiseFigures {
  Count entry = 0;       ///< Bundles before and after the loop.
  Count per_vector = 0;  ///< Bundles beside the vector's load, store and slow instructions.
  boost::container::static_vector<SlowOp, 2> slow{};  ///< What each element passes through.
  Count estimator_excess = 0;  ///< What PopLibs's estimator charges a vector beyond that.
};

PointwiseFigures figures_of(const PointwiseKernel& kernel);

/// Integers and booleans have no vector code, and so take this many bundles an element.
std::optional<Count> scalar_bundles(const PointwiseKernel& kernel);

}  // namespace tilesim
