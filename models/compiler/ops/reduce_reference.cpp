#include "models/compiler/ops/reduce_reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/compiler/ops/broadcast.hpp"

// The reference shares no code with the vertices, so that the two can check each other.
namespace tilesim::compiler {
namespace {

using reduction::Contract;

double log_sum(double a, double b) {
  const double larger = std::max(a, b);
  return std::isinf(larger) ? larger
                            : larger + std::log(std::exp(a - larger) + std::exp(b - larger));
}

double combined(kernels::ReduceFunction function, double so_far, double value) {
  if (std::isnan(so_far) || std::isnan(value)) {
    return so_far + value;
  }
  switch (function) {
    case kernels::ReduceFunction::Add:
      return so_far + value;
    case kernels::ReduceFunction::SquareAdd:
      return so_far + value * value;
    case kernels::ReduceFunction::LogAdd:
      return log_sum(so_far, value);
    case kernels::ReduceFunction::Mul:
      return so_far * value;
    case kernels::ReduceFunction::Max:
    case kernels::ReduceFunction::Or:
      return std::max(so_far, value);
    default:
      return std::min(so_far, value);
  }
}

double combined_integers(kernels::ReduceFunction function, ElementType type, double so_far,
                         double value) {
  if (is_64_bit(type)) {
    // Doubles are exact wherever `rounded` accepts their result.
    return rounded(type, combined(function, so_far, value));
  }
  const auto a = static_cast<std::uint32_t>(std::llround(so_far));
  const auto b = static_cast<std::uint32_t>(std::llround(value));
  const std::uint32_t term = function == kernels::ReduceFunction::SquareAdd ? b * b : b;
  return rounded(type, function == kernels::ReduceFunction::Mul ? a * b : a + term);
}

struct Totals {
  std::vector<double> results;
  double magnitude = 0;
};

Totals totals_of(const Contract& contract, const Array& input) {
  const kernels::ReduceFunction function = contract.function;
  const ElementType type = contract.input.element;
  const double start = kernels::identity_of(function, type);
  const bool wraps = is_integer(type) && !kernels::is_extreme(function);
  std::vector<double> results(contract.columns(), start);
  std::vector<double> squares(contract.columns());
  const Shape& shape = contract.input.shape;
  Count element = 0;
  for_each_position(
      shape, broadcast_strides(contract.kept_shape(), shape.size()), [&](Count output) {
        const double value = input.get(element++);
        results[output] = wraps ? combined_integers(function, type, results[output], value)
                                : combined(function, results[output], value);
        // Independent rounding errors add in quadrature.
        const double term = function == kernels::ReduceFunction::SquareAdd ? value * value : value;
        squares[output] += std::isfinite(term) ? term * term : 0;
      });
  if (kernels::is_sum(function) && !squares.empty()) {
    return {std::move(results), std::sqrt(std::ranges::max(squares))};
  }
  return {std::move(results), function == kernels::ReduceFunction::LogAdd ? 1.0 : 0.0};
}

}  // namespace

Reference reduce_reference(const reduction::Contract& contract, const Shape& result_shape,
                           Arrays inputs) {
  const bool in_logs = contract.function == kernels::ReduceFunction::LogAdd;
  double scale = in_logs ? 0 : 1;
  if (const std::optional<reduction::Scale>& given = contract.scale) {
    scale = given->tensor ? inputs.back()->get(0) : rounded(ElementType::Float, given->constant);
  }
  const Totals totals = totals_of(contract, *inputs.front());
  const ElementType coarsest = std::ranges::min(
      {contract.output_type(), contract.in_vertex_type(), contract.inter_tile_type()}, {}, size_of);
  Reference result{Array({result_shape, contract.output_type()}),
                   totals.magnitude * (in_logs ? 1 : std::abs(scale)), tolerance_of(coarsest)};
  if (contract.function == kernels::ReduceFunction::Mul && is_floating(coarsest)) {
    // Each multiplication rounds the whole product, so the errors add up.
    result.tolerance +=
        static_cast<double>(contract.rows()) * std::numeric_limits<float>::epsilon();
  }
  for (Count i = 0; i < std::ssize(totals.results); ++i) {
    double value = in_logs ? totals.results[i] + scale : totals.results[i] * scale;
    if (contract.update) {
      const double old = inputs[1]->get(i);
      value = in_logs ? log_sum(old, value) : old + value;
      result.magnitude = std::max(result.magnitude, std::isfinite(old) ? std::abs(old) : 0);
    }
    result.values.set(i, value);
  }
  return result;
}

}  // namespace tilesim::compiler
