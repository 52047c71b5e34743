// Where a function has no derivative, as at a tie in `max`, the gradient is the one that PyTorch
// gives.
#include "models/compiler/ops/pointwise.hpp"

#include <cmath>
#include <numbers>

#include "models/compiler/gradients/formula.hpp"
#include "models/compiler/gradients/rules.hpp"
#include "models/compiler/ops/dropout.hpp"

namespace tilesim::compiler {
namespace {

/// Writes the gradients of y = f(a) or y = f(a, b), given dy.
class PointwiseDerivative : private Formula {
 public:
  explicit PointwiseDerivative(GradientContext& context)
      : Formula(context),
        m_forward(context),
        m_attributes(context.operation_as<Pointwise>().attributes()) {}

  /// The gradient with respect to one input. Empty if it is zero everywhere.
  std::optional<ValueId> by(std::size_t input) {
    switch (m_attributes.function) {
      case Floor:
      case Ceil:
      case Round:
      case Equal:
      case Less:
        return std::nullopt;
      case Where:
        return of_choice(input);
      case ReluGrad:
        return input == 1 ? std::optional(apply(ReluGrad, {a(), dy()})) : std::nullopt;
      default:
        return m_forward.input_count() == 1 ? of_activation() : of_binary(input);
    }
  }

 private:
  using enum kernels::PointwiseFunction;

  ValueId a() { return m_forward.input(0); }
  ValueId b() { return m_forward.input(1); }
  ValueId y() { return m_forward.result(); }
  ValueId dy() { return m_forward.gradient(); }
  ValueId times_dy(ValueId factor) { return apply(Mul, {dy(), factor}); }
  ValueId negated(ValueId x) { return affine(x, -1); }

  /// The gradient of a function of one input. Activations have a kernel for theirs.
  ValueId of_activation() {
    switch (m_attributes.function) {
      case Relu:
        return apply(ReluGrad, {y(), dy()});
      case Sigmoid:
        return apply(SigmoidGrad, {y(), dy()});
      case Tanh:
        return apply(TanhGrad, {y(), dy()});
      case Gelu:
        return apply(GeluGrad, {a(), dy()});
      case ExactGelu:
        return apply(ExactGeluGrad, {a(), dy()});
      case Silu:
        return apply(SiluGrad, {a(), dy()});
      default:
        return of_unary();
    }
  }

  ValueId of_unary() {
    switch (m_attributes.function) {
      case Cast:
        return dy();
      case Exp:
        return times_dy(y());
      case Log:
        return apply(Div, {dy(), a()});
      case Sqrt:
        return apply(Div, {dy(), affine(y(), 2)});
      case Sin:
        return times_dy(apply(Cos, {a()}));
      case Cos:
        return negated(times_dy(apply(Sin, {a()})));
      case Erf:
        return of_erf();
      case Abs:
        return apply(Sub, {apply(ReluGrad, {a(), dy()}), apply(ReluGrad, {negated(a()), dy()})});
      case Clip:
        return of_clip();
      default:
        refuse_gradient(m_forward.operation());
    }
  }

  ValueId of_choice(std::size_t input) {
    const ValueId condition = a();
    return input == 1 ? only_where(condition, dy()) : except_where(condition, dy());
  }

  /// The gradient of `clip`. It clips `a` again, so that `y` need not be kept as well.
  ValueId of_clip() {
    const ValueId is_within = apply(Equal, {add(m_attributes, {a()}), a()});
    return only_where(is_within, dy());
  }

  /// The derivative of erf is 2/√π · exp(-a²). The constant factor is moved into the exponent.
  ValueId of_erf() {
    const double log_of_factor = std::log(2 * std::numbers::inv_sqrtpi);
    return times_dy(apply(Exp, {affine(apply(Mul, {a(), a()}), -1, log_of_factor)}));
  }

  ValueId of_binary(std::size_t input) {
    const bool by_a = input == 0;
    switch (m_attributes.function) {
      case Add:
        return dy();
      case Sub:
        return by_a ? dy() : negated(dy());
      case Mul:
        return times_dy(m_forward.input(1 - input));
      case Div:
        return by_a ? apply(Div, {dy(), b()}) : times_dy(apply(Div, {y(), negated(b())}));
      case Fmod:
        // y = a - n·b for a whole number n, so the derivative by b is -n = (y - a) / b.
        return by_a ? dy() : times_dy(apply(Div, {apply(Sub, {y(), a()}), b()}));
      case Pow:
        return by_a ? of_power_by_base() : of_power_by_exponent();
      case Max:
      case Min:
        return of_extreme(input);
      default:
        if (m_attributes.function == GeluGrad && !by_a) {
          return apply(GeluGrad, {a(), dy()});
        }
        refuse_gradient(m_forward.operation());
    }
  }

  /// The derivative is b·a^(b-1). Where b is 0 the exponent is set to 0, so that a base of 0 gives
  /// 0 and not NaN.
  ValueId of_power_by_base() {
    const ValueId is_flat = is_zero(b());
    const ValueId exponent = except_where(is_flat, affine(b(), 1, -1));
    return times_dy(apply(Mul, {apply(Pow, {a(), exponent}), b()}));
  }

  /// The derivative is y·log a, or 0 where a is 0.
  ValueId of_power_by_exponent() {
    const ValueId logarithm = apply(Log, {a()});
    return times_dy(apply(Mul, {y(), except_where(is_zero(a()), logarithm)}));
  }

  /// The gradient of `max` or `min`. The chosen input gets all of dy, and on a tie each gets half.
  ValueId of_extreme(std::size_t input) {
    constexpr double half = 0.5;
    const ValueId own = m_forward.input(input);
    const ValueId other = m_forward.input(1 - input);
    const ValueId wins =
        m_attributes.function == Max ? apply(Less, {other, own}) : apply(Less, {own, other});
    return apply(Where, {apply(Equal, {own, other}), affine(dy(), half), only_where(wins, dy())});
  }

  GradientContext& m_forward;
  PointwiseAttributes m_attributes;
};

}  // namespace

void pointwise_gradients(GradientContext& context) {
  PointwiseDerivative derivative(context);
  for (std::size_t input = 0; input < context.input_count(); ++input) {
    if (const auto gradient = context.needs(input) ? derivative.by(input) : std::nullopt) {
      context.give(input, *gradient);
    }
  }
}

/// The mask is drawn again from the same micro-batch number and key, so it need not be kept.
void dropout_gradients(GradientContext& context) {
  const auto& dropout = context.operation_as<Dropout>();
  give_if_needed(context, 0, [&] {
    const ValueId dy = context.gradient();
    if (dropout.is_view()) {
      return dy;
    }
    return context.add(
        "grad", dropout.attributes(),
        {dy, context.input(Dropout::number_input), context.input(Dropout::key_input)});
  });
}

}  // namespace tilesim::compiler
