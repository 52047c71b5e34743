// A reduction gives y = old + scale·r, where r reduces x. For `log_add` the same holds of the
// exponentials: exp y = exp old + exp scale · Σ exp x.
#include "models/compiler/ops/reduce.hpp"

#include "models/compiler/gradients/formula.hpp"
#include "models/compiler/gradients/rules.hpp"

namespace tilesim::compiler {
namespace {

/// Writes the gradients of a reduction. Tensors of the result's size keep the reduced axes here,
/// with size 1, so that they broadcast against x.
class ReduceDerivative : private Formula {
 public:
  explicit ReduceDerivative(GradientContext& context)
      : Formula(context),
        m_forward(context),
        m_contract(context.operation_as<Reduce>().contract()) {}

  ValueId by_x() {
    switch (m_contract.function) {
      case Function::Add:
        return expand(cast(scaled_dy(), m_forward.input_type(0).element), m_contract.input.shape);
      case Function::SquareAdd:
        return apply(Mul, {x(), scaled_dy(2)});
      case Function::LogAdd:
        return apply(Mul, {apply(Exp, {apply(Sub, {x(), unscaled_log()})}), dy()});
      case Function::Mul:
        return apply(Mul, {product_of_others(), scaled_dy()});
      case Function::Max:
      case Function::Min:
        return of_extreme();
      default:
        refuse_gradient(m_forward.operation());
    }
  }

  ValueId by_old() {
    ValueId gradient = dy();
    if (is_in_logs()) {
      gradient = apply(Mul, {apply(Exp, {apply(Sub, {kept(m_forward.input(1)), y()})}), gradient});
    }
    return reshape(gradient, m_forward.input_type(1).shape);
  }

  /// The terms of the scale's gradient, one for each output. The context sums them.
  ValueId by_scale() {
    ValueId slope = plain_result();
    if (is_in_logs()) {
      slope = apply(Exp, {apply(Sub, {slope, unscaled_log()})});
    }
    const Shape scale = m_forward.input_type(m_forward.input_count() - 1).shape;
    Shape flat(scale.size(), 1);
    flat.insert(flat.begin(), m_contract.columns());
    return reshape(apply(Mul, {slope, dy()}), flat);
  }

  bool has_scale_tensor() const { return m_contract.scale && m_contract.scale->tensor; }

 private:
  using Function = kernels::ReduceFunction;
  using enum kernels::PointwiseFunction;

  bool is_in_logs() const { return m_contract.function == Function::LogAdd; }
  ValueId kept(ValueId value) { return reshape(value, m_contract.kept_shape()); }
  ValueId x() { return m_forward.input(0); }
  ValueId y() { return kept(m_forward.result()); }
  ValueId dy() { return kept(m_forward.gradient()); }
  ValueId scale_tensor() { return reshape(m_forward.input(m_forward.input_count() - 1), {}); }

  ValueId reduced(Function function, ValueId value) {
    return add(ReduceAttributes{function, m_contract.dims, true}, {value});
  }

  /// The plain reduction r. It is computed again, unless y is exactly that.
  ValueId plain_result() {
    const bool is_y = !m_contract.scale && !m_contract.update &&
                      !m_forward.operation_as<Reduce>().attributes().dtype &&
                      !m_contract.in_vertex_partials && !m_contract.inter_tile_partials;
    return is_y ? y() : reduced(m_contract.function, x());
  }

  /// factor·scale·dy.
  ValueId scaled_dy(double factor = 1) {
    if (has_scale_tensor()) {
      return affine(apply(Mul, {dy(), scale_tensor()}), factor);
    }
    return affine(dy(), m_contract.scale ? factor * m_contract.scale->constant : factor);
  }

  /// y minus the scale, for `log_add`.
  ValueId unscaled_log() {
    if (has_scale_tensor()) {
      return apply(Sub, {y(), scale_tensor()});
    }
    return affine(y(), 1, m_contract.scale ? -m_contract.scale->constant : 0);
  }

  /// The gradient of `max` or `min`. Elements that tie share it evenly. They are counted in floats,
  /// since halves cannot count many exactly.
  ValueId of_extreme() {
    const ValueId is_extreme = apply(Equal, {x(), plain_result()});
    const ValueId ties = reduced(Function::Add, cast(is_extreme, ElementType::Float));
    const ValueId share = apply(Div, {scaled_dy(), ties});
    return only_where(is_extreme, cast(share, m_forward.input_type(0).element));
  }

  /// For each element, the product of all the others. Zeros are replaced by 1, so that nothing is
  /// divided by 0.
  ValueId product_of_others() {
    const ValueId zero = is_zero(x());
    const ValueId nonzero = apply(Where, {zero, scalar(1, x()), x()});
    const ValueId own_zeros = cast(zero, ElementType::Float);
    const ValueId others_have_none = apply(Equal, {own_zeros, reduced(Function::Add, own_zeros)});
    return only_where(others_have_none, apply(Div, {reduced(Function::Mul, nonzero), nonzero}));
  }

  GradientContext& m_forward;
  reduction::Contract m_contract;
};

}  // namespace

void reduce_gradients(GradientContext& context) {
  ReduceDerivative derivative(context);
  give_if_needed(context, 0, [&] { return derivative.by_x(); });
  if (context.operation_as<Reduce>().contract().update) {
    give_if_needed(context, 1, [&] { return derivative.by_old(); });
  }
  if (derivative.has_scale_tensor()) {
    give_if_needed(context, context.input_count() - 1, [&] { return derivative.by_scale(); });
  }
}

}  // namespace tilesim::compiler
