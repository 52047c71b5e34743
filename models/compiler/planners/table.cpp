#include "models/compiler/planners/table.hpp"

#include <typeindex>

#include "models/compiler/ops/collective.hpp"
#include "models/compiler/ops/cross_entropy.hpp"
#include "models/compiler/ops/dropout.hpp"
#include "models/compiler/ops/exchange.hpp"
#include "models/compiler/ops/gather.hpp"
#include "models/compiler/ops/lookup.hpp"
#include "models/compiler/ops/matmul.hpp"
#include "models/compiler/ops/normalise_gradients.hpp"
#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/ops/reduce.hpp"
#include "models/compiler/ops/sparse_pass.hpp"
#include "models/compiler/ops/top_k.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/ops/window_gradient.hpp"
#include "models/compiler/ops/with_casts.hpp"

namespace tilesim::compiler {
namespace {

struct PlannerRow {
  std::type_index operation;
  Planner* plan = nullptr;
  bool chooses_layouts = false;
  /// The number of inputs, counted from the first, that a plan may overwrite.
  std::size_t inputs_it_may_overwrite = SIZE_MAX;
};

PlanCandidates plan_sparse(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const SparsePass&>(*requests.front().operation);
  return op.attributes().common.layer.is_static ? plan_static_sparse(requests, target)
                                                : plan_sparse_pass(requests, target);
}

const PlannerRow& planner_of(const Operation& operation) {
  static const std::vector<PlannerRow> table{
      {.operation = typeid(Matmul), .plan = plan_matmul, .chooses_layouts = true},
      {.operation = typeid(Window), .plan = plan_window, .chooses_layouts = true},
      {.operation = typeid(WindowGradient), .plan = plan_window_gradient, .chooses_layouts = true},
      {.operation = typeid(SparsePass), .plan = plan_sparse, .chooses_layouts = true},
      {.operation = typeid(Collective), .plan = plan_collective, .chooses_layouts = true},
      {.operation = typeid(Reduce), .plan = plan_reduce},
      {.operation = typeid(Pointwise), .plan = plan_pointwise},
      {.operation = typeid(Softmax), .plan = plan_softmax},
      {.operation = typeid(SoftmaxGradient), .plan = plan_softmax_gradient},
      {.operation = typeid(Norm), .plan = plan_norm, .inputs_it_may_overwrite = 1},
      {.operation = typeid(NormGradient), .plan = plan_norm_gradient, .inputs_it_may_overwrite = 2},
      {.operation = typeid(CrossEntropy), .plan = plan_cross_entropy},
      {.operation = typeid(CrossEntropyGradient), .plan = plan_cross_entropy_gradient},
      {.operation = typeid(Dropout), .plan = plan_dropout},
      {.operation = typeid(Gather), .plan = plan_gather},
      {.operation = typeid(Lookup), .plan = plan_lookup, .inputs_it_may_overwrite = 0},
      {.operation = typeid(Scatter), .plan = plan_scatter},
      {.operation = typeid(TopK), .plan = plan_top_k, .chooses_layouts = true},
      {.operation = typeid(View), .plan = plan_view},
      {.operation = typeid(RawExchange), .plan = plan_raw_exchange},
  };
  const Operation& inner = without_casts(operation);
  const auto row = std::ranges::find(table, std::type_index(typeid(inner)), &PlannerRow::operation);
  ensure(row != table.end(), "an operation has no planner");
  return *row;
}

}  // namespace

PlanCandidates plan_candidates(PlanRequests requests, const PlanTarget& target) {
  Planner& planner = *planner_of(*requests.front().operation).plan;
  const bool has_casts = std::ranges::any_of(requests, [](const PlanRequest& request) {
    return dynamic_cast<const CastOperation*>(request.operation) != nullptr;
  });
  return has_casts ? plan_with_casts(planner, requests, target) : planner(requests, target);
}

bool may_overwrite(const Operation& operation, std::size_t input) {
  return input < planner_of(operation).inputs_it_may_overwrite;
}

bool chooses_layouts(const Operation& operation) {
  return planner_of(operation).chooses_layouts;
}

}  // namespace tilesim::compiler
