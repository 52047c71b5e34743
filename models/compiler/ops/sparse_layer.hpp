#pragma once

#include "models/compiler/ops/operation.hpp"
#include "models/compiler/planners/sparse/buckets.hpp"
#include "models/compiler/planners/sparse/search.hpp"

namespace tilesim {

/// What the passes of one `sparse_fc` share: its pattern, its plan and its weights.
struct SparseLayer {
  /// Among `tensors`. A dense layer has its weights as values, and a mask in place of meta-info.
  static constexpr std::size_t values_tensor = 0;
  static constexpr std::size_t meta_info_tensor = 1;
  static constexpr std::size_t gradient_meta_info_tensor = 2;

  sparse::Pattern pattern;
  /// For each of the pattern's elements. Random ones are drawn only when values are computed.
  std::function<float(Count)> weight;
  sparse::Options options;
  sparse::Buckets buckets;
  std::array<sparse::PassPrice, sparse::all_passes.size()> prices{};
  Cycles dense_estimate{};  ///< Of the planned passes as dense products, if those were considered.
  bool runs_dense = false;
  std::vector<OwnTensor> tensors{};

  const sparse::Layer& layer() const { return buckets.geometry.layer; }
};

/// For a batch of the type and size of `dense`. Ops with equal keys get the same one.
std::shared_ptr<const SparseLayer> read_sparse_layer(const Field& op, const TensorType& dense,
                                                     const OpContext& context);

/// One pass as a `matmul`: of x and the weights, dy and the weights, or dy and x.
std::unique_ptr<Operation> dense_pass(const SparseLayer& sparse, sparse::Pass pass,
                                      const Machine& machine);

/// For the report.
PlanFacts facts_of(const SparseLayer& sparse);
std::vector<std::string> departures_of(const SparseLayer& sparse);
Remedies remedies_for(const SparseLayer& sparse, const Machine& machine);

}  // namespace tilesim
