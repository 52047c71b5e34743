#include "models/ops/reference.hpp"

#include <algorithm>
#include <cmath>

namespace tilesim {
namespace {

struct Precision {
  double allowance;        ///< For one op.
  double smallest_normal;  ///< Below it, errors are absolute.
};

/// Half and fp8 may be a few units off in the last place. Float's allowance is wider than that,
/// since one worker may add up 65,535 of them in a row.
Precision precision_of(ElementType type) {
  constexpr Precision float_precision{1e-3, 0x1p-126};
  constexpr Precision half_precision{4e-3, 0x1p-14};
  constexpr Precision fp8_precision{0.25, 0x1p-7};
  switch (type) {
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

}  // namespace

double tolerance_after(References inputs, ElementType coarsest) {
  double inherited = 0;
  for (const Reference* input : inputs) {
    inherited = std::max(inherited, input->tolerance);
  }
  return std::hypot(inherited, precision_of(coarsest).allowance);
}

double largest_error(const Array& values, const Reference& reference) {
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
    largest = std::isnan(error) ? HUGE_VAL : std::max(largest, error);
  }
  return largest;
}

}  // namespace tilesim
