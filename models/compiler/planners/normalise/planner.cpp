// The norms and their gradients, in the steps that PopLibs takes. Their statistics are floats.
#include "models/compiler/ops/broadcast.hpp"
#include "models/compiler/ops/normalise_gradients.hpp"
#include "models/compiler/planners/normalise/composite.hpp"

namespace tilesim::compiler {
namespace {

/// A mean over the elements that a norm takes together.
reduction::Contract group_mean(const NormAttributes& norm, const Shape& shape,
                               kernels::ReduceFunction function = kernels::ReduceFunction::Add) {
  return {.dims = norm.reduced_axes(shape),
          .function = function,
          .stated_type = ElementType::Float,
          .scale = reduction::Scale{1 / static_cast<double>(norm.group_size(shape))}};
}

class NormPlan final : public CompositePlan {
 public:
  NormPlan(const Norm& op, const PlanRequest& member, const PlanTarget& target)
      : CompositePlan(member, target, op.attributes().cost_model), m_op(op) {
    using enum kernels::PointwiseFunction;
    std::vector<Term> results = whitened();
    Term& y = results.front();
    for (std::size_t i = 1; i < m_op.input_types().size(); ++i) {
      const Term factor = reshape(static_cast<Term>(i), m_op.aligned_shape(i));
      y = i == 1 ? map("scale", Mul, y, factor) : map("bias", Add, y, factor);
    }
    results.resize(op.result_types().size());
    set_results(std::move(results));
  }

 private:
  static constexpr Term x{0};

  reduction::Contract mean_of(kernels::ReduceFunction function) const {
    return group_mean(m_op.attributes(), m_op.shape(), function);
  }

  /// Whitens the input: it gets a mean of 0 if the norm is centred, and a deviation of 1. Returns
  /// that, then the inverse deviation, and then any mean.
  std::vector<Term> whitened() {
    if (!m_op.attributes().is_centred()) {
      return over_root_mean_square(x, "statistics");
    }
    return m_op.attributes().is_stable ? by_central_moments() : by_raw_moments();
  }

  /// Finds the mean and the mean square in one pass. That is quicker, but may lose precision.
  std::vector<Term> by_raw_moments() {
    using enum kernels::PointwiseFunction;
    const std::vector<Term> means =
        reduce_together("statistics", {{x, mean_of(kernels::ReduceFunction::Add)},
                                       {x, mean_of(kernels::ReduceFunction::SquareAdd)}});
    const Term factors =
        map("statistics", InverseDeviation, means[1], means[0], m_op.attributes().epsilon);
    return {map("normalise", Mul, map("centre", Sub, x, means[0]), factors), factors, means[0]};
  }

  std::vector<Term> by_central_moments() {
    const Term mean = reduce("mean", x, mean_of(kernels::ReduceFunction::Add));
    std::vector<Term> terms =
        over_root_mean_square(map("centre", kernels::PointwiseFunction::Sub, x, mean), "variance");
    terms.push_back(mean);
    return terms;
  }

  /// Divides a term by its root mean square. Returns the quotient and the factors. `phase` names
  /// the reduction.
  std::vector<Term> over_root_mean_square(Term term, const std::string& phase) {
    using enum kernels::PointwiseFunction;
    const Term mean_square = reduce(phase, term, mean_of(kernels::ReduceFunction::SquareAdd));
    const Term factors = map("normalise", InverseSqrt, mean_square, {}, m_op.attributes().epsilon);
    return {map("normalise", Mul, term, factors), factors};
  }

  const Norm& m_op;
};

/// The partials that the tiles make when they sum a tensor along its last axis, and across it.
Count partials_both_ways(const Layout& layout) {
  Count partials = 0;
  for (const Piece& piece : layout.pieces) {
    const Count length = piece.box.back().size();
    partials += length + volume(piece.box) / length;
  }
  return partials;
}

/// Whether a layout makes far fewer such partials than `other`, and is spread at least half as
/// widely.
bool is_better_for_both_sums(const Layout& layout, const Layout& other) {
  constexpr Count least_saving_factor = 4;
  return layout.buffers.size() * 2 > other.buffers.size() &&
         partials_both_ways(layout) * least_saving_factor < partials_both_ways(other);
}

/// The steps are those of PopLibs's normWhiten, normParamGradients, normGradients and
/// normStatisticsGradients.
class NormGradientPlan final : public CompositePlan {
 public:
  NormGradientPlan(const NormGradient& op, const PlanRequest& member, const PlanTarget& target)
      : CompositePlan(member, target, op.norm().cost_model),
        m_op(op),
        m_dy(gradient_in_layout_of_input(member)),
        m_whitened(whitened()),
        m_products(map("multiply", kernels::PointwiseFunction::Mul, preserved(m_dy), m_whitened)) {
    std::vector<Term> results = parameter_gradients();
    if (op.attributes().of_input) {
      results.insert(results.begin(), input_gradient());
    }
    count_as_temporary(m_whitened);
    count_as_temporary(m_products);
    set_results(std::move(results));
  }

 private:
  static constexpr Term x{0};
  static constexpr Term inverse_deviation{NormGradient::inverse_deviation_input};
  static constexpr Term mean{NormGradient::mean_input};

  /// Brings x and dy into one layout, and returns dy. That is usually the layout of x. But a layer
  /// norm's gradient sums both along its rows and across them, and with whole rows on each tile the
  /// second sum exchanges the whole tensor. The layout of dy may then be much better.
  Term gradient_in_layout_of_input(const PlanRequest& member) {
    const SharedLayout& of_x = member.inputs[0];
    const SharedLayout& of_dy = member.inputs[1];
    const std::vector<Count> last_axis{std::ssize(m_op.shape()) - 1};
    const bool is_along_rows = m_op.norm().reduced_axes(m_op.shape()) == last_axis;
    if (of_x && of_dy && is_along_rows && is_better_for_both_sums(*of_dy, *of_x)) {
      move_first_to_layout_of(1);
    }
    return input_in_layout_of_first(1);
  }

  Term whitened() {
    using enum kernels::PointwiseFunction;
    const Term centred = m_op.norm().is_centred() ? map("whiten", Sub, x, mean) : x;
    return map("whiten", Mul, centred, inverse_deviation);
  }

  /// The sum over the axes along which a scale or a bias is repeated.
  reduction::Contract sum_for(const TensorType& parameter) const {
    const Shape aligned = m_op.norm().aligned_shape(parameter.shape, m_op.shape());
    const std::vector<Count> strides = broadcast_strides(aligned, m_op.shape().size());
    reduction::Contract sum{.stated_type = parameter.element};
    for (Count axis = 0; axis < std::ssize(strides); ++axis) {
      if (strides[axis] == 0) {
        sum.dims.push_back(axis);
      }
    }
    return sum;
  }

  std::vector<Term> parameter_gradients() {
    std::vector<Reduction> sums;
    std::vector<Shape> shapes;
    for (const auto& [parameter, terms] : {std::pair(m_op.attributes().of_scale, m_products),
                                           std::pair(m_op.attributes().of_bias, m_dy)}) {
      if (parameter) {
        sums.push_back({terms, sum_for(*parameter)});
        shapes.push_back(parameter->shape);
      }
    }
    if (sums.empty()) {
      return {};
    }
    std::vector<Term> gradients = reduce_together("parameters", std::move(sums));
    for (std::size_t i = 0; i < gradients.size(); ++i) {
      gradients[i] = reshape(gradients[i], shapes[i]);
    }
    return gradients;
  }

  /// With g = dy * scale, the gradient is (g - mean(g) - whitened * mean(g * whitened)) /
  /// deviation.
  Term input_gradient() {
    using enum kernels::PointwiseFunction;
    Term g = m_dy;
    Term products = m_products;
    if (const std::optional<std::size_t> input = m_op.scale_input()) {
      const Shape& shape = m_op.input_types()[*input].shape;
      const Term scale =
          reshape(static_cast<Term>(*input), m_op.norm().aligned_shape(shape, m_op.shape()));
      g = map("scale", Mul, g, scale);
      products = map("scale", Mul, products, scale);
    }
    const reduction::Contract over_group = group_mean(m_op.norm(), m_op.shape());
    std::vector<Reduction> wanted{{products, over_group}};
    if (m_op.norm().is_centred()) {
      wanted.push_back({g, over_group});
    }
    const std::vector<Term> means = reduce_together("statistics", std::move(wanted));
    g = map("subtract", Sub, g, map("subtract", Mul, m_whitened, means.front()));
    if (m_op.norm().is_centred()) {
      g = map("subtract", Sub, g, means.back());
    }
    return map("normalise", Mul, g, inverse_deviation);
  }

  const NormGradient& m_op;
  Term m_dy;
  Term m_whitened;
  Term m_products;  ///< dy times the whitened input.
};

}  // namespace

PlanCandidates plan_norm(PlanRequests requests, const PlanTarget& target) {
  return composite_candidate<NormPlan, Norm>(requests, target);
}

PlanCandidates plan_norm_gradient(PlanRequests requests, const PlanTarget& target) {
  return composite_candidate<NormGradientPlan, NormGradient>(requests, target);
}

}  // namespace tilesim::compiler
