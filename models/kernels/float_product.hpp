#pragma once

#include <span>
#include <vector>

#include <Eigen/Core>

#include "models/core/count.hpp"

namespace tilesim::kernels {

using FloatMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A view of a matrix in any blocked layout. An element lies at its row's offset plus its column's.
struct BlockedView {
  const float* data = nullptr;
  std::span<const Count> rows;
  std::span<const Count> columns;
};

/// The offset of each index along an axis that is stored in blocks of `grain` indices.
std::vector<Count> axis_offsets(Count size, Count stride, Count grain = INT64_MAX,
                                Count grain_stride = 0);

/// Computes sums += left * right with the widest SIMD that this computer has, whereas Eigen is
/// limited to what the build may assume. The result is identical on every computer: terms are added
/// in order, with no fused multiply-add.
void add_product(FloatMatrix& sums, const BlockedView& left, const BlockedView& right);
void add_product(FloatMatrix& sums, const FloatMatrix& left, const FloatMatrix& right);

}  // namespace tilesim::kernels
