// Softmax and the norms, in the steps that PopLibs takes. Their statistics are floats.
#include "models/compiler/ops/normalise.hpp"
#include "models/compiler/planners/normalise/composite.hpp"

namespace tilesim::compiler {
namespace {

class SoftmaxPlan final : public CompositePlan {
 public:
  SoftmaxPlan(const Softmax& op, const PlanRequest& member, const PlanTarget& target)
      : CompositePlan(member, target, op.attributes().cost_model) {
    using enum kernels::PointwiseFunction;
    const Count axis = op.attributes().axis;
    Term x{0};
    if (op.attributes().is_stable) {
      const Term compared =
          is_quicker_widened(op) ? map("max", Cast, x, {}, 0, ElementType::Float) : x;
      x = map("subtract", Sub, x,
              reduce("max", compared, axis, {.function = kernels::ReduceFunction::Max}));
    }
    const Term powers = map("exp", Exp, x);
    Term factors =
        map("normalise", Inverse, reduce("sum", powers, axis, {.stated_type = ElementType::Float}));
    if (const ElementType type = op.input_types().front().element; type != ElementType::Float) {
      factors = map("normalise", Cast, factors, {}, 0, type);
    }
    map("normalise", Mul, powers, factors);
  }

 private:
  /// The exchange moves whole words, so tiles that send their maxima as lone halves pack and unpack
  /// each. It may then be quicker to widen the input first.
  bool is_quicker_widened(const Softmax& op) const {
    if (op.input_types().front().element != ElementType::Half) {
      return false;
    }
    const reduction::Contract maximum{.dims = {op.attributes().axis},
                                      .function = kernels::ReduceFunction::Max};
    return price_of_cast() + price_of_reducing(maximum, ElementType::Float) <
           price_of_reducing(maximum, ElementType::Half);
  }
};

class LayerNormPlan final : public CompositePlan {
 public:
  LayerNormPlan(const LayerNorm& op, const PlanRequest& member, const PlanTarget& target)
      : CompositePlan(member, target, op.attributes().cost_model), m_op(op) {
    using enum kernels::PointwiseFunction;
    Term y = normalised();
    for (std::size_t i = 1; i < m_op.input_types().size(); ++i) {
      const Term factor = reshape(static_cast<Term>(i), m_op.aligned_shape(i));
      y = i == 1 ? map("scale", Mul, y, factor) : map("bias", Add, y, factor);
    }
  }

 private:
  static constexpr Term x{0};

  reduction::Contract mean_of(kernels::ReduceFunction function) const {
    return {.function = function,
            .stated_type = ElementType::Float,
            .scale = reduction::Scale{1 / static_cast<double>(m_op.length())}};
  }

  Term normalised() {
    if (!m_op.attributes().is_centred) {
      return over_root_mean_square(x, "statistics");
    }
    return m_op.attributes().is_stable ? by_central_moments() : by_raw_moments();
  }

  Term by_raw_moments() {
    using enum kernels::PointwiseFunction;
    const std::vector<Term> means = reduce_together(
        "statistics", x, m_op.attributes().axis,
        {mean_of(kernels::ReduceFunction::Add), mean_of(kernels::ReduceFunction::SquareAdd)});
    const Term factors =
        map("statistics", InverseDeviation, means[1], means[0], m_op.attributes().epsilon);
    return map("normalise", Mul, map("centre", Sub, x, means[0]), factors);
  }

  Term by_central_moments() {
    const Term mean =
        reduce("mean", x, m_op.attributes().axis, mean_of(kernels::ReduceFunction::Add));
    return over_root_mean_square(map("centre", kernels::PointwiseFunction::Sub, x, mean),
                                 "variance");
  }

  /// `phase` names the reduction.
  Term over_root_mean_square(Term term, const std::string& phase) {
    using enum kernels::PointwiseFunction;
    const Term mean_square =
        reduce(phase, term, m_op.attributes().axis, mean_of(kernels::ReduceFunction::SquareAdd));
    return map("normalise", Mul, term,
               map("normalise", InverseSqrt, mean_square, {}, m_op.attributes().epsilon));
  }

  const LayerNorm& m_op;
};

}  // namespace

PlanCandidates plan_softmax(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const Softmax&>(*requests.front().operation);
  return sole_candidate(std::make_shared<SoftmaxPlan>(op, requests.front(), target));
}

PlanCandidates plan_layer_norm(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const LayerNorm&>(*requests.front().operation);
  return sole_candidate(std::make_shared<LayerNormPlan>(op, requests.front(), target));
}

}  // namespace tilesim::compiler
