#pragma once

#include <span>
#include <vector>

#include <Eigen/Core>

#include "models/core/count.hpp"

namespace tilesim {

using FloatMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A matrix in any order of blocks. An element lies at its row's offset plus its column's.
struct BlockedView {
  const float* data = nullptr;
  std::span<const Count> rows;
  std::span<const Count> columns;
};

/// The offsets along an axis that is cut into grains.
std::vector<Count> axis_offsets(Count size, Count stride, Count grain = INT64_MAX,
                                Count grain_stride = 0);

/// sums += left * right, in the widest vectors that this computer has. Eigen's own product is held
/// to those that the build may assume. The bits are the same on every computer: each sum adds its
/// terms in order, and none is fused.
void add_product(FloatMatrix& sums, const BlockedView& left, const BlockedView& right);
void add_product(FloatMatrix& sums, const FloatMatrix& left, const FloatMatrix& right);

}  // namespace tilesim
