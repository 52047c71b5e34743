#include "models/compiler/ops/reference.hpp"

#include <algorithm>
#include <cmath>

namespace tilesim::compiler {
namespace {

struct Precision {
  double tolerance;        ///< The relative error that one op may have.
  double smallest_normal;  ///< Below this size, errors count as absolute and not relative.
};

/// The narrow types may be a few units off in the last place. Float's tolerance is wider than that,
/// since one worker may add up 65,535 floats in a row.
Precision precision_of(ElementType type) {
  constexpr Precision float_precision{1e-3, 0x1p-126};
  constexpr Precision half_precision{4e-3, 0x1p-14};
  constexpr Precision fp8_precision{0.25, 0x1p-7};
  constexpr Precision bfloat16_precision{0.016, 0x1p-126};
  switch (type) {
    case ElementType::Bfloat16:
      return bfloat16_precision;
    case ElementType::Float:
      return float_precision;
    case ElementType::Half:
      return half_precision;
    case ElementType::Fp8:
      return fp8_precision;
    default:
      return {0, 1};
  }
}

double largest_error(const Array& values, const Reference& reference, double of_infinities) {
  const double floor =
      std::max(reference.magnitude, precision_of(values.type().element).smallest_normal);
  double largest = 0;
  for (Count i = 0; i < values.size(); ++i) {
    const double got = values.get(i);
    const double wanted = reference.values.get(i);
    if (got == wanted || (std::isnan(got) && std::isnan(wanted))) {
      continue;
    }
    const double error = std::abs(got - wanted) / std::max(std::abs(wanted), floor);
    largest = std::max(largest, std::isfinite(error) ? error : of_infinities);
  }
  return largest;
}

}  // namespace

std::vector<double> elements_of(const Array& array) {
  std::vector<double> elements(array.size());
  for (Count i = 0; i < std::ssize(elements); ++i) {
    elements[i] = array.get(i);
  }
  return elements;
}

Array array_from(const TensorType& type, std::span<const double> elements) {
  Array array(type);
  for (Count i = 0; i < std::ssize(elements); ++i) {
    array.set(i, elements[i]);
  }
  return array;
}

double tolerance_of(ElementType type) {
  return precision_of(type).tolerance;
}

double tolerance_of_sum(ElementType type, ElementType partials, double terms) {
  // Rounding errors add in quadrature, and one op's tolerance covers this many terms.
  constexpr double terms_within_tolerance = 64;
  const bool rounds = type == ElementType::Half && partials == ElementType::Half;
  return tolerance_of(type) * std::sqrt(rounds ? std::max(1.0, terms / terms_within_tolerance) : 1);
}

double root_mean_square(const Array& values) {
  double sum = 0;
  for (Count i = 0, size = values.size(); i < size; ++i) {
    const double value = values.get(i);
    sum += std::isfinite(value) ? value * value : 0;
  }
  return std::sqrt(sum / static_cast<double>(std::max<Count>(values.size(), 1)));
}

Array with_rounding_noise(Reference reference, RandomKey key) {
  // The factors by which typical rounding is smaller than the tolerance, which covers the worst
  // case.
  constexpr double narrow_margin = 4;
  constexpr double float_margin = 256;
  const bool in_floats = reference.tolerance < tolerance_of(ElementType::Half);
  const double noise = reference.tolerance / (in_floats ? float_margin : narrow_margin);
  Array& values = reference.values;
  for (Count i = 0, size = noise > 0 ? values.size() : 0; i < size; ++i) {
    if (const double value = values.get(i); std::isfinite(value)) {
      const double step = noise * std::max(std::abs(value), reference.magnitude);
      values.set(i, key.with(i).below(2) == 0 ? value - step : value + step);
    }
  }
  return std::move(values);
}

double largest_error(const Array& values, const Reference& reference) {
  return largest_error(values, reference, HUGE_VAL);
}

double largest_finite_error(const Array& values, const Reference& reference) {
  return largest_error(values, reference, 0);
}

}  // namespace tilesim::compiler
