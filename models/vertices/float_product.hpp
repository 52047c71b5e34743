#pragma once

#include <Eigen/Core>

namespace tilesim {

using FloatMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// sums += left * right, in the widest vectors that this computer has. Eigen's own product is held
/// to those that the build may assume. The bits are the same on every computer: each sum adds its
/// terms in order, and none is fused.
void add_product(Eigen::Ref<FloatMatrix> sums, const Eigen::Ref<const FloatMatrix>& left,
                 const Eigen::Ref<const FloatMatrix>& right);

}  // namespace tilesim
