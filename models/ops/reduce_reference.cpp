#include "models/ops/reduce_reference.hpp"

#include <algorithm>
#include <cmath>

// This shares no arithmetic with the vertices, so that the two can check each other.
namespace tilesim {
namespace {

using reduction::Contract;

double log_sum(double a, double b) {
  const double larger = std::max(a, b);
  return std::isinf(larger) ? larger
                            : larger + std::log(std::exp(a - larger) + std::exp(b - larger));
}

double combined(ReduceFunction function, double so_far, double value) {
  if (std::isnan(so_far) || std::isnan(value)) {
    return so_far + value;
  }
  switch (function) {
    case ReduceFunction::Add:
      return so_far + value;
    case ReduceFunction::SquareAdd:
      return so_far + value * value;
    case ReduceFunction::LogAdd:
      return log_sum(so_far, value);
    case ReduceFunction::Mul:
      return so_far * value;
    case ReduceFunction::Max:
    case ReduceFunction::Or:
      return std::max(so_far, value);
    default:
      return std::min(so_far, value);
  }
}

double combined_integers(ReduceFunction function, double so_far, double value) {
  const auto a = static_cast<Count>(so_far);
  const auto b = static_cast<Count>(value);
  const Count term = function == ReduceFunction::SquareAdd ? b * b : b;
  return static_cast<std::int32_t>(function == ReduceFunction::Mul ? a * b : a + term);
}

/// Calls `visit` with the position of each input element, and that of the output that it feeds.
template <class Visit>
void for_each_element(const Contract& contract, const Visit& visit) {
  const Shape& shape = contract.input.shape;
  std::vector<Count> steps = row_major_strides(contract.kept_shape());
  for (const Count axis : contract.dims) {
    steps[axis] = 0;
  }
  std::vector<Count> position(shape.size());
  Count output = 0;
  for (Count element = 0, size = contract.input.elements(); element < size; ++element) {
    visit(element, output);
    for (Count axis = std::ssize(shape) - 1; axis >= 0; --axis) {
      output += steps[axis];
      if (++position[axis] < shape[axis]) {
        break;
      }
      output -= steps[axis] * shape[axis];
      position[axis] = 0;
    }
  }
}

struct Totals {
  std::vector<double> results;
  double magnitude = 0;
};

Totals totals_of(const Contract& contract, const Reference& input) {
  const ReduceFunction function = contract.function;
  const ElementType type = contract.input.element;
  double start = identity_of(function, type);
  if (is_extreme(function) && type == ElementType::Half && contract.rows() > 1) {
    start = std::copysign(largest_half, start);
  }
  const bool wraps = type == ElementType::Int && !is_extreme(function);
  std::vector<double> results(contract.columns(), start);
  std::vector<double> squares(contract.columns());
  for_each_element(contract, [&](Count element, Count output) {
    const double value = input.values.get(element);
    results[output] = wraps ? combined_integers(function, results[output], value)
                            : combined(function, results[output], value);
    // Independent errors add as squares.
    const double term = std::max(std::abs(value), input.magnitude) *
                        (function == ReduceFunction::SquareAdd ? value : 1);
    squares[output] += std::isfinite(term) ? term * term : 0;
  });
  if (is_sum(function) && !squares.empty()) {
    return {std::move(results), std::sqrt(std::ranges::max(squares))};
  }
  const double least = function == ReduceFunction::LogAdd ? 1 : 0;
  return {std::move(results), std::max(least, input.magnitude)};
}

}  // namespace

Reference reduce_reference(const reduction::Contract& contract, const Shape& result_shape,
                           References inputs) {
  const bool in_logs = contract.function == ReduceFunction::LogAdd;
  double scale = in_logs ? 0 : 1;
  if (const std::optional<reduction::Scale>& given = contract.scale) {
    scale =
        given->tensor ? inputs.back()->values.get(0) : rounded(ElementType::Float, given->constant);
  }
  const Totals totals = totals_of(contract, *inputs.front());
  const ElementType coarsest = std::ranges::min(
      {contract.output_type(), contract.in_vertex_type(), contract.inter_tile_type()}, {}, size_of);
  Reference result{Array({result_shape, contract.output_type()}),
                   totals.magnitude * (in_logs ? 1 : std::abs(scale)),
                   tolerance_after(inputs, coarsest)};
  for (Count i = 0; i < std::ssize(totals.results); ++i) {
    double value = in_logs ? totals.results[i] + scale : totals.results[i] * scale;
    if (contract.update) {
      const double old = inputs[1]->values.get(i);
      value = in_logs ? log_sum(old, value) : old + value;
      result.magnitude = std::max(result.magnitude, inputs[1]->magnitude);
    }
    result.values.set(i, value);
  }
  return result;
}

}  // namespace tilesim
