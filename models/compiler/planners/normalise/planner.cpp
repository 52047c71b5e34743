// Softmax and layer normalisation, in the steps that PopLibs takes. Their statistics are floats.
#include "models/compiler/ops/normalise.hpp"
#include "models/compiler/planners/normalise/composite.hpp"

namespace tilesim::compiler {
namespace {

class SoftmaxPlan final : public CompositePlan {
 public:
  SoftmaxPlan(PlanRequests unit, const Machine& machine, TileSet tiles)
      : SoftmaxPlan(unit.front(), dynamic_cast<const Softmax&>(*unit.front().operation), machine,
                    tiles) {}

 private:
  SoftmaxPlan(const PlanRequest& member, const Softmax& op, const Machine& machine, TileSet tiles)
      : CompositePlan(member, op.input_types(), machine, tiles) {
    using enum kernels::PointwiseFunction;
    const Term x{0};
    const Term largest =
        reduce("max", x, op.attributes().axis, {.function = kernels::ReduceFunction::Max});
    const Term powers = map("exp", Exp, map("subtract", Sub, x, largest));
    const Term sums =
        reduce("sum", powers, op.attributes().axis, {.stated_type = ElementType::Float});
    map("normalise", Mul, powers, map("normalise", Inverse, sums));
  }
};

class LayerNormPlan final : public CompositePlan {
 public:
  LayerNormPlan(PlanRequests unit, const Machine& machine, TileSet tiles)
      : LayerNormPlan(unit.front(), dynamic_cast<const LayerNorm&>(*unit.front().operation),
                      machine, tiles) {}

 private:
  LayerNormPlan(const PlanRequest& member, const LayerNorm& op, const Machine& machine,
                TileSet tiles)
      : CompositePlan(member, op.input_types(), machine, tiles) {
    using enum kernels::PointwiseFunction;
    const auto mean_of = [&](const char* phase, Term term, kernels::ReduceFunction function) {
      return reduce(phase, term, op.attributes().axis,
                    {.function = function,
                     .stated_type = ElementType::Float,
                     .scale = reduction::Scale{1 / static_cast<double>(op.length())}});
    };
    const Term x{0};
    const Term centred = map("centre", Sub, x, mean_of("mean", x, kernels::ReduceFunction::Add));
    const Term variance = mean_of("variance", centred, kernels::ReduceFunction::SquareAdd);
    Term y = map("normalise", Mul, centred,
                 map("normalise", InverseSqrt, variance, {}, op.attributes().epsilon));
    for (std::size_t i = 1; i < op.input_types().size(); ++i) {
      const Term factor = reshape(static_cast<Term>(i), op.aligned_shape(i));
      y = i == 1 ? map("scale", Mul, y, factor) : map("bias", Add, y, factor);
    }
  }
};

}  // namespace

PlanCandidates plan_softmax(PlanRequests requests, const PlanTarget& target) {
  return sole_candidate(std::make_shared<SoftmaxPlan>(requests, target.machine, target.tiles));
}

PlanCandidates plan_layer_norm(PlanRequests requests, const PlanTarget& target) {
  return sole_candidate(std::make_shared<LayerNormPlan>(requests, target.machine, target.tiles));
}

}  // namespace tilesim::compiler
