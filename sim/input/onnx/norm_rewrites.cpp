// Before opset 17, a layer norm is exported as (x - mean) / sqrt(variance + epsilon) * scale +
// bias. An RMS norm is the same without the mean and the bias.
#include <cmath>
#include <utility>

#include "models/compiler/ops/normalise.hpp"
#include "models/compiler/ops/reduce.hpp"
#include "sim/input/onnx/rewriter.hpp"

namespace tilesim::input::onnx {
namespace {

/// Walks back from the last op of a norm, and notes the ops that it passes.
class NormMatcher {
 public:
  std::optional<Replacement> match(Term op) {
    const auto [centred, deviation] = quotient_in(op);
    if (deviation == nullptr || deviation->kind != "sqrt") {
      return std::nullopt;
    }
    Term variance = without_epsilon(take(deviation)->inputs.front());
    if (!is_mean(variance) || !is_square(variance->inputs.front())) {
      return std::nullopt;
    }
    Term squared = take(variance->inputs.front())->inputs.front();
    const Literal::Entries keys{{"axis", *m_axis}, {"epsilon", m_epsilon}};
    const Terms uncentred = m_absorbed;
    if (is_centred(centred) && is_centred(squared)) {
      return Replacement{m_absorbed, "layer_norm", {m_x}, keys};
    }
    if (squared == centred && is_floating(centred->type.element)) {
      return Replacement{uncentred, "rms_norm", {centred}, keys};
    }
    return std::nullopt;
  }

 private:
  Term take(Term op) { return m_absorbed.emplace_back(op); }

  /// The a and b of a / b, or of a * (1 / b). Any other op gives two nulls.
  std::pair<Term, Term> quotient_in(Term op) {
    if (op->kind == "div") {
      return {op->inputs[0], op->inputs[1]};
    }
    for (std::size_t i = 0; op->kind == "mul" && i < op->inputs.size(); ++i) {
      if (Term inverse = op->inputs[i];
          inverse->kind == "div" && number_in(inverse->inputs[0]) == 1) {
        return {op->inputs[1 - i], take(inverse)->inputs[1]};
      }
    }
    return {};
  }

  Term without_epsilon(Term sum) {
    for (std::size_t i = 0; sum->kind == "add" && i < sum->inputs.size(); ++i) {
      const std::optional<double> number = number_in(sum->inputs[i]);
      if (number && *number >= 0 && std::isfinite(*number)) {
        m_epsilon = *number;
        return take(sum)->inputs[1 - i];
      }
    }
    return sum;
  }

  /// Whether an op is a mean along one kept axis, which is the same for all the means of this norm.
  bool is_mean(Term op) {
    const auto* reduce = operation_of<compiler::Reduce>(op);
    if (reduce == nullptr || reduce->attributes().dims.size() != 1) {
      return false;
    }
    const compiler::ReduceAttributes& attributes = reduce->attributes();
    const Count axis = attributes.dims.front();
    const auto length = static_cast<double>(take(op)->inputs.front()->shape()[axis]);
    const auto is_inverse_length = [&](double scale) {
      return rounded(ElementType::Float, scale) == rounded(ElementType::Float, 1 / length);
    };
    return attributes.function == kernels::ReduceFunction::Add && attributes.keep_dims &&
           is_inverse_length(attributes.scale.value_or(1)) &&
           std::exchange(m_axis, axis).value_or(axis) == axis;
  }

  /// Whether an op is x - mean(x). Some exporters compute that twice, once for the variance alone.
  bool is_centred(Term op) {
    if (op->kind != "sub" || (m_x != nullptr && op->inputs[0] != m_x)) {
      return false;
    }
    m_x = take(op)->inputs[0];
    return is_floating(m_x->type.element) && is_mean(op->inputs[1]) &&
           op->inputs[1]->inputs.front() == m_x;
  }

  static bool is_square(Term op) { return op->kind == "mul" && op->inputs[0] == op->inputs[1]; }

  Terms m_absorbed;
  Term m_x = nullptr;
  std::optional<Count> m_axis;
  double m_epsilon = 0;
};

/// Whether a term has one value for each position along a norm's axis, and broadcasts along the
/// others.
bool lies_along(const Value* term, const Value* norm, Count axis) {
  const Count own = axis - (norm->rank() - term->rank());
  const Count length = norm->shape()[axis];
  return own >= 0 && term->rank() <= norm->rank() && term->shape()[own] == length &&
         term->type.elements() == length && term->type.element == norm->type.element;
}

}  // namespace

std::optional<Replacement> find_norm(const RewriteContext& /*context*/, Term op) {
  return NormMatcher().match(op);
}

std::optional<Replacement> absorb_scale_or_bias(const RewriteContext& /*context*/, Term op) {
  if (op->kind != "mul" && op->kind != "add") {
    return std::nullopt;
  }
  // A norm takes its input, then a scale, and only then a bias.
  const std::size_t inputs_so_far = op->kind == "mul" ? 1 : 2;
  for (std::size_t i = 0; i < op->inputs.size(); ++i) {
    Term norm = op->inputs[i];
    Term other = op->inputs[1 - i];
    const auto* operation = operation_of<compiler::Norm>(norm);
    const bool can_take_it =
        operation != nullptr && (op->kind == "mul" || operation->attributes().is_centred());
    if (can_take_it && norm->inputs.size() == inputs_so_far && other != norm &&
        lies_along(other, norm, operation->attributes().axis)) {
      Replacement wider{{norm}, operation->name(), norm->inputs, norm->keys};
      wider.inputs.push_back(other);
      return wider;
    }
  }
  return std::nullopt;
}

}  // namespace tilesim::input::onnx
