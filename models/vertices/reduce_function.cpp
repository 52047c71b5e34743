#include "models/vertices/reduce_function.hpp"

#include <algorithm>
#include <cmath>

namespace tilesim {
namespace {

double lowest_of(ElementType type) {
  if (is_floating(type)) {
    return -HUGE_VAL;
  }
  return type == ElementType::Int ? INT32_MIN : 0;
}

double highest_of(ElementType type) {
  if (is_floating(type)) {
    return HUGE_VAL;
  }
  return type == ElementType::Int ? static_cast<double>(INT32_MAX) : UINT32_MAX;
}

float log_add(float a, float b) {
  // Equal infinities would otherwise subtract to "not a number".
  const float distance = a == b ? 0 : std::abs(a - b);
  return std::max(a, b) + std::log1p(std::exp(-distance));
}

template <class Number>
Number arithmetic(ReduceFunction function, Number so_far, Number value) {
  if (function == ReduceFunction::Mul) {
    return so_far * value;
  }
  return so_far + (function == ReduceFunction::SquareAdd ? value * value : value);
}

std::uint32_t bits_of(double integer) {
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(integer));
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
  if (is_extreme(parameters.function) && parameters.input == ElementType::Half) {
    m_start = std::clamp(m_start, -largest_half, largest_half);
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
    return arithmetic(m_parameters.function, static_cast<float>(so_far), static_cast<float>(value));
  }
  return static_cast<std::int32_t>(
      arithmetic(m_parameters.function, bits_of(so_far), bits_of(value)));
}

void Reducer::combine_row(std::span<double> results, const Elements& input, Count first) const {
  const Count width = std::ssize(results);
  if (m_parameters.function != ReduceFunction::Add || input.type() != ElementType::Float) {
    for (Count i = 0; i < width; ++i) {
      results[i] = combine(results[i], input.get(first + i));
    }
    return;
  }
  // The sums of a product's partials, in a loop that the compiler turns into vectors.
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

}  // namespace tilesim
