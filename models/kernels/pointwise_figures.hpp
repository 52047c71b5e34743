#pragma once

#include <optional>

#include <boost/container/static_vector.hpp>

#include "models/kernels/pointwise.hpp"

namespace tilesim::kernels {

/// The instruction counts of a pointwise kernel's loop, for one worker.
struct PointwiseFigures {
  Count entry = 0;       ///< Bundles before and after the loop.
  Count per_vector = 0;  ///< Bundles per vector, besides its load, store and slow instructions.
  /// The slow instructions that each element passes through.
  boost::container::static_vector<SlowOp, 2> slow{};
  Count estimator_excess = 0;  ///< The extra cycles per vector that PopLibs's estimator charges.
};

/// The figures of the kernel that adds or multiplies by a vector along the innermost axis, such as
/// a bias. It keeps a strip of 8 halves of that vector in registers while the rows pass.
struct BiasFigures {
  static constexpr Cycles supervisor{24};
  static constexpr Count entry = 31;
  static constexpr Count per_strip = 13;
  static constexpr Count strip_elements = 8;

  static bool suits(const PointwiseKernel& kernel);
};

PointwiseFigures figures_of(const PointwiseKernel& kernel);

/// The bundles per element for integers and booleans, which have no vector code. Empty for floating
/// types.
std::optional<Count> scalar_bundles(const PointwiseKernel& kernel);

}  // namespace tilesim::kernels
