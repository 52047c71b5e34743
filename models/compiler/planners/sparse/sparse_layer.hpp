#pragma once

#include <map>

#include "models/compiler/ops/matmul.hpp"
#include "models/compiler/ops/sparse_pass.hpp"
#include "models/compiler/planners/planner.hpp"
#include "models/compiler/planners/sparse/buckets.hpp"
#include "models/compiler/planners/sparse/search.hpp"

namespace tilesim::compiler {

/// The plan that the passes of one `sparse_fc` share, and its weights as that plan stores them.
struct SparseLayer final : SparseStorage {
  SparseLayer(const SparseLayerAttributes& attributes, sparse::Buckets filled)
      : weights(attributes.weights),
        pattern(weights->pattern),
        options(attributes.options),
        buckets(std::move(filled)) {}

  std::shared_ptr<const SparseWeights> weights;
  const sparse::Pattern& pattern;
  sparse::Options options;
  sparse::Buckets buckets;
  std::array<sparse::PassPrice, sparse::all_passes.size()> prices{};
  Cycles dense_estimate{};  ///< Of the planned passes as dense products, if those were considered.

  const sparse::Layer& layer() const { return buckets.geometry.layer; }
  void for_each_slot(const std::function<void(Count, Count)>& visit) const override {
    buckets.for_each_element(visit);
  }
};

/// The vendor's plan does not depend on the pattern, so layers that differ only in that share one.
using SparsePlanCache = std::map<std::pair<sparse::Layer, sparse::Options>, sparse::Geometry>;

/// Chooses a layer's partition, at the rank that its options ask for, and deals its pattern into
/// buckets.
std::shared_ptr<const SparseLayer> plan_sparse_layer(const SparseLayerAttributes& attributes,
                                                     const Machine& machine,
                                                     SparsePlanCache& cache);

/// One pass as a `matmul`: of x and the weights, dy and the weights, or dy and x.
SharedOperation dense_pass(const SparseLayer& sparse, sparse::Pass pass);

/// The best plan of such a product.
PlanCandidate best_dense_plan(const Operation& product, const PlanTarget& target);

/// For the report.
PlanFacts facts_of(const SparseLayer& sparse);
std::vector<std::string> departures_of(const SparseLayer& sparse);
Remedies remedies_for(const SparseLayer& sparse, const Machine& machine);

}  // namespace tilesim::compiler
