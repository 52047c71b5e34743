// Softmax, cross-entropy and their gradients, in the steps that PopLibs takes. Sums are floats.
#include "models/compiler/ops/cross_entropy.hpp"
#include "models/compiler/ops/normalise_gradients.hpp"
#include "models/compiler/planners/normalise/composite.hpp"

namespace tilesim::compiler {
namespace {

/// The steps that softmax and cross-entropy share. They work on the first input, along one axis.
class ExponentialsPlan : public CompositePlan {
 protected:
  ExponentialsPlan(const PlanRequest& member, const PlanTarget& target, CostModel model, Count axis)
      : CompositePlan(member, target, model),
        m_axis(axis),
        m_type(member.operation->input_types().front().element) {}

  static constexpr Term x{0};

  /// The input minus its maximum along the axis, so that no exponential overflows.
  Term minus_maximum() {
    using enum kernels::PointwiseFunction;
    const Term compared = is_quicker_widened() ? map("max", Cast, x, {}, 0, ElementType::Float) : x;
    return map("subtract", Sub, x, reduce("max", compared, maximum()));
  }

  Term sum_of(Term exponentials) {
    return reduce("sum", exponentials, {.dims = {m_axis}, .stated_type = ElementType::Float});
  }

  Term divided(Term exponentials, Term sums) {
    using enum kernels::PointwiseFunction;
    Term factors = map("normalise", Inverse, sums);
    if (m_type != ElementType::Float) {
      factors = map("normalise", Cast, factors, {}, 0, m_type);
    }
    return map("normalise", Mul, exponentials, factors);
  }

 private:
  reduction::Contract maximum() const {
    return {.dims = {m_axis}, .function = kernels::ReduceFunction::Max};
  }

  /// The exchange moves whole words, so tiles that send their maxima as lone halves pack and unpack
  /// each. It may then be quicker to widen the input first.
  bool is_quicker_widened() const {
    return m_type == ElementType::Half &&
           price_of_cast() + price_of_reducing(maximum(), ElementType::Float) <
               price_of_reducing(maximum(), ElementType::Half);
  }

  Count m_axis;
  ElementType m_type;
};

class SoftmaxPlan final : public ExponentialsPlan {
 public:
  SoftmaxPlan(const Softmax& op, const PlanRequest& member, const PlanTarget& target)
      : ExponentialsPlan(member, target, op.attributes().cost_model, op.attributes().axis) {
    const Term exponentials = map("exp", kernels::PointwiseFunction::Exp,
                                  op.attributes().is_stable ? minus_maximum() : x);
    set_results({divided(exponentials, sum_of(exponentials))});
  }
};

/// The loss is computed as log(sum) minus the labelled logit, since the labelled probability may
/// underflow.
class CrossEntropyPlan final : public ExponentialsPlan {
 public:
  CrossEntropyPlan(const CrossEntropy& op, const PlanRequest& member, const PlanTarget& target)
      : ExponentialsPlan(member, target, op.attributes().cost_model, 1) {
    using enum kernels::PointwiseFunction;
    constexpr Term labels{1};
    const TensorType loss = op.result_types().front();
    const Term shifted = minus_maximum();
    const Term labelled = pick_at_labels("pick", shifted, labels);
    const Term exponentials = map("exp", Exp, shifted);
    const Term sums = sum_of(exponentials);
    const Term losses =
        map("loss", Sub, map("loss", Log, preserved(sums)), labelled, 0, loss.element);
    if (op.attributes().keeps_probabilities) {
      set_results({reshape(losses, loss.shape), divided(exponentials, sums)});
    } else {
      count_as_temporary(exponentials);
      set_results({reshape(losses, loss.shape)});
    }
  }
};

/// The gradient is dy * y - y * sum(dy * y), where y is the softmax's result.
class SoftmaxGradientPlan final : public CompositePlan {
 public:
  SoftmaxGradientPlan(const SoftmaxGradient& op, const PlanRequest& member,
                      const PlanTarget& target)
      : CompositePlan(member, target, op.attributes().softmax.cost_model) {
    using enum kernels::PointwiseFunction;
    constexpr Term y{0};
    const Term products = map("multiply", Mul, input_in_layout_of_first(1), y);
    const Term sums =
        reduce("sum", products,
               {.dims = {op.attributes().softmax.axis}, .stated_type = ElementType::Float});
    const Term scaled_sums = map("subtract", Mul, y, sums);
    count_as_temporary(scaled_sums);
    set_results({map("subtract", Sub, products, scaled_sums)});
  }
};

/// The gradient is dy * (probabilities - 1) at each row's label, and dy * probabilities elsewhere.
class CrossEntropyGradientPlan final : public CompositePlan {
 public:
  CrossEntropyGradientPlan(const CrossEntropyGradient& op, const PlanRequest& member,
                           const PlanTarget& target)
      : CompositePlan(member, target, op.attributes().cost_model) {
    constexpr Term labels{1};
    constexpr Term dy{2};
    const Term errors = subtract_one_at_labels("subtract", input_to_change(0), labels);
    const Term by_row = reshape(dy, {op.input_types().back().elements(), 1});
    set_results({map("multiply", kernels::PointwiseFunction::Mul, errors, by_row)});
  }
};

}  // namespace

PlanCandidates plan_softmax(PlanRequests requests, const PlanTarget& target) {
  return composite_candidate<SoftmaxPlan, Softmax>(requests, target);
}

PlanCandidates plan_softmax_gradient(PlanRequests requests, const PlanTarget& target) {
  return composite_candidate<SoftmaxGradientPlan, SoftmaxGradient>(requests, target);
}

PlanCandidates plan_cross_entropy(PlanRequests requests, const PlanTarget& target) {
  return composite_candidate<CrossEntropyPlan, CrossEntropy>(requests, target);
}

PlanCandidates plan_cross_entropy_gradient(PlanRequests requests, const PlanTarget& target) {
  return composite_candidate<CrossEntropyGradientPlan, CrossEntropyGradient>(requests, target);
}

}  // namespace tilesim::compiler
