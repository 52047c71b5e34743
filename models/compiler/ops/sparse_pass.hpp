#pragma once

#include "models/compiler/ops/sparse_layer.hpp"

namespace tilesim {

/// One pass of a layer. Its inputs are x, dy or both, and then the layer's own tensors.
class SparsePass final : public Operation {
 public:
  using Pass = sparse::Pass;

  SparsePass(std::shared_ptr<const SparseLayer> shared, Pass which)
      : sparse(std::move(shared)), pass(which) {}

  std::size_t dense_inputs() const { return pass == Pass::GradWeights ? 2 : 1; }
  std::span<const OwnTensor> own_tensors() const override { return sparse->tensors; }
  bool has_packed_result() const override {
    return pass == Pass::GradWeights && !sparse->runs_dense;
  }

  std::vector<TensorType> result_types() const override;
  Count flops() const override;
  Reference evaluate(Arrays inputs) const override;
  Array unpacked(const Array& packed) const override;

  std::shared_ptr<const SparseLayer> sparse;
  Pass pass;

 private:
  /// A dense matrix, from a value for each of the pattern's elements.
  Array spread(const TensorType& type, std::span<const double> values) const;
  Reference product(const Array& input) const;
  Reference weight_gradient(const Array& x, const Array& dy) const;
};

/// With buckets, or as a dense product if the layer runs so.
std::unique_ptr<UnitPlan> plan_sparse_pass(std::span<const Member> unit, const Machine& machine,
                                           TileSet tiles);

}  // namespace tilesim
