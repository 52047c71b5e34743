#include "models/kernels/reduce_function.hpp"

#include <algorithm>
#include <cmath>

#include "models/kernels/pointwise_function.hpp"

namespace tilesim::kernels {
namespace {

double lowest_of(ElementType type) {
  return is_floating(type) ? -HUGE_VAL : range_of(type).lowest;
}

double highest_of(ElementType type) {
  return is_floating(type) ? HUGE_VAL : range_of(type).highest;
}

float log_add(float a, float b) {
  // Equal infinities would otherwise subtract to "not a number".
  const float distance = a == b ? 0 : std::abs(a - b);
  return std::max(a, b) + std::log1p(std::exp(-distance));
}

float float_arithmetic(ReduceFunction function, float so_far, float value) {
  if (function == ReduceFunction::Mul) {
    return so_far * value;
  }
  return so_far + (function == ReduceFunction::SquareAdd ? value * value : value);
}

double integer_arithmetic(ReduceFunction function, ElementType type, double so_far, double value) {
  if (function == ReduceFunction::Mul) {
    return integer_product(type, so_far, value);
  }
  const bool squares = function == ReduceFunction::SquareAdd;
  return rounded(type, so_far + (squares ? integer_product(type, value, value) : value));
}

}  // namespace

double identity_of(ReduceFunction function, ElementType type) {
  switch (function) {
    case ReduceFunction::Mul:
    case ReduceFunction::And:
      return 1;
    case ReduceFunction::LogAdd:
    case ReduceFunction::Max:
      return lowest_of(type);
    case ReduceFunction::Min:
      return highest_of(type);
    default:
      return 0;
  }
}

Reducer::Reducer(const ReduceParameters& parameters, TileMemory& memory, VariableId output)
    : m_parameters(parameters),
      m_output(memory[output]),
      m_start(identity_of(parameters.function, parameters.input)) {
  if (parameters.scale) {
    m_scale = memory[*parameters.scale].get(0);
  }
}

double Reducer::combine(double so_far, double value) const {
  switch (m_parameters.function) {
    case ReduceFunction::Max:
    case ReduceFunction::Or:
      return std::isnan(value) ? value : std::max(so_far, value);
    case ReduceFunction::Min:
    case ReduceFunction::And:
      return std::isnan(value) ? value : std::min(so_far, value);
    case ReduceFunction::LogAdd:
      return log_add(static_cast<float>(so_far), static_cast<float>(value));
    default:
      break;
  }
  if (is_floating(m_parameters.input)) {
    return float_arithmetic(m_parameters.function, static_cast<float>(so_far),
                            static_cast<float>(value));
  }
  return integer_arithmetic(m_parameters.function, m_parameters.input, so_far, value);
}

void Reducer::combine_row(std::span<double> results, const Elements& input, Count first) const {
  const Count width = std::ssize(results);
  if (m_parameters.function != ReduceFunction::Add || input.type() != ElementType::Float) {
    for (Count i = 0; i < width; ++i) {
      results[i] = combine(results[i], input.get(first + i));
    }
    return;
  }
  // This common case sums a product's partials, so it has a loop that the compiler can vectorise.
  const std::byte* row = input.bytes(first, width).data();
  for (Count i = 0; i < width; ++i) {
    results[i] = static_cast<float>(results[i]) + load_as<float>(row + i * Count{sizeof(float)});
  }
}

void Reducer::store(Count position, double result) const {
  const bool in_logs = m_parameters.function == ReduceFunction::LogAdd;
  if (m_scale) {
    result = in_logs ? result + *m_scale : result * *m_scale;
  }
  if (m_parameters.update) {
    const double old = m_output.get(position);
    result = in_logs ? combine(old, result) : old + result;
  }
  m_output.set(position, result);
}

}  // namespace tilesim::kernels
