#include "models/compiler/planners/planner.hpp"

#include "models/compiler/ops/matmul.hpp"
#include "models/compiler/planners/dense/narrow_weights.hpp"
#include "models/compiler/planners/dense/product_plan.hpp"
#include "models/compiler/planners/dense/report.hpp"

namespace tilesim::compiler {
namespace {

dense::Prices prices_of(const Matmul& matmul, const PlanRequest& request,
                        const PlanTarget& target) {
  const MatmulShapes& shapes = matmul.shapes();
  const MatmulAttributes& attributes = matmul.attributes();
  const dense::Product sizes{.groups = shapes.groups(),
                             .m = shapes.m(),
                             .k = shapes.k(),
                             .n = shapes.n(),
                             .output = matmul.output_type(),
                             .options = attributes.search.kernels};
  const Count rank = std::ssize(shapes.result());
  return {with_types(sizes, request, attributes.partials, target.machine), target.machine,
          attributes.search.cost_model,
          dense::surroundings_of(target.neighbours, rank - 2, rank - 1)};
}

class MatmulPlan final : public dense::ProductPlan {
 public:
  MatmulPlan(const Matmul& op, const dense::Prices& prices, const dense::Choice& choice,
             const PlanTarget& target)
      : ProductPlan(prices, choice, op.input_type(), target) {
    const MatmulShapes& shapes = op.shapes();
    const auto as_a = [&shapes](Layout layout) { return shapes.layout_of_a(std::move(layout)); };
    const auto as_b = [&shapes](Layout layout) { return shapes.layout_of_b(std::move(layout)); };
    members.push_back({{take_requirement(Side::A, as_a), take_requirement(Side::B, as_b)},
                       {share(shapes.layout_of_result(take_result()))},
                       facts_of(prices.product(), choice, prices.model())});
    has_pinned_partition = op.attributes().search.partition.has_value();
    shrinkable_bytes = prices.footprint(choice, target.tiles.size);
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    own.results = {
        {members.front().results.front(), product_plan().product.output,
         multiply({own.inputs[0], own.inputs[1]}, builder.tensor_storage(own.name), builder)}};
  }
};

}  // namespace

PlanCandidates plan_matmul(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const Matmul&>(*requests.front().operation);
  const dense::Prices prices = prices_of(op, requests.front(), target);
  const auto search = [&](const SearchOptions& options) {
    return dense::best_choices(prices, options, target.machine, target.tiles.size,
                               candidates_to_keep(op));
  };
  const auto needs_of_best = [&](const SearchOptions& options) {
    const dense::Choice best = search(options).front();
    return dense::WideningNeeds{prices.temp_bytes(best), prices.widened_weights(best)};
  };
  const SearchOptions options =
      dense::keeping_saving(within_limit(op.attributes().search, target), prices.product(),
                            requests.front(), target, needs_of_best);
  PlanCandidates candidates;
  for (const dense::Choice& choice : search(options)) {
    const auto make_plan = [&op, prices, choice, target] {
      return std::make_shared<MatmulPlan>(op, prices, choice, target);
    };
    candidates.push_back({prices.estimate(choice), make_plan});
  }
  return candidates;
}

}  // namespace tilesim::compiler
