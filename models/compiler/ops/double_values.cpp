#include "models/compiler/ops/double_values.hpp"

#include <algorithm>
#include <cmath>

#include "models/compiler/ops/broadcast.hpp"
#include "models/compiler/ops/reference.hpp"

namespace tilesim::compiler {

Doubles doubles_of(const Array& array) {
  Doubles values(array.size());
  for (Count i = 0; i < array.size(); ++i) {
    values[i] = array.get(i);
  }
  return values;
}

Doubles repeated_to(const Doubles& values, const Shape& from, const Shape& to) {
  Doubles repeated(element_count(to));
  std::size_t next = 0;
  for_each_position(to, broadcast_strides(from, to.size()),
                    [&](Count position) { repeated[next++] = values[position]; });
  return repeated;
}

Doubles summed_to(const Doubles& values, const Shape& from, const Shape& to) {
  Doubles sums(element_count(to));
  std::size_t next = 0;
  for_each_position(from, broadcast_strides(to, from.size()),
                    [&](Count position) { sums[position] += values[next++]; });
  return sums;
}

double root_mean_square(const Doubles& values) {
  double sum = 0;
  for (const double value : values) {
    sum += std::isfinite(value) ? value * value : 0;
  }
  return std::sqrt(sum / static_cast<double>(std::max<std::size_t>(values.size(), 1)));
}

/// The tolerance is doubled, since the tiles round after each step and the reference only once.
Reference reference_of_steps(const TensorType& type, const Doubles& values, double magnitude,
                             ElementType working) {
  const double tolerance = 2 * std::max(tolerance_of(type.element), tolerance_of(working));
  return {array_from(type, {std::begin(values), values.size()}), magnitude, tolerance};
}

}  // namespace tilesim::compiler
