#include "models/tensor/array.hpp"

#include <cmath>

namespace tilesim {
namespace {

double random_value(ElementType type, RandomKey key, double reach) {
  constexpr Count integer_reach = 8;
  switch (type) {
    case ElementType::Int:
      return static_cast<double>(key.below(2 * integer_reach + 1) - integer_reach);
    case ElementType::Unsigned:
      return static_cast<double>(key.below(2 * integer_reach + 1));
    case ElementType::Bool:
      return static_cast<double>(key.below(2));
    default:
      return (2 * key.fraction() - 1) * reach;
  }
}

}  // namespace

Array Array::filled(TensorType type, double value) {
  Array array(std::move(type));
  for (Count i = 0, size = array.size(); i < size; ++i) {
    array.set(i, value);
  }
  return array;
}

Array Array::random(TensorType type, RandomKey key, double reach) {
  Array array(std::move(type));
  for (Count i = 0, size = array.size(); i < size; ++i) {
    array.set(i, random_value(array.type().element, key.with(i), reach));
  }
  return array;
}

double initial_reach(double terms_per_output) {
  constexpr double uniform_variance_divisor = 3;
  return std::sqrt(uniform_variance_divisor / terms_per_output);
}

}  // namespace tilesim
