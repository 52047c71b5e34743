#include "models/kernels/pointwise_figures.hpp"

#include <functional>

#include "models/kernels/spread.hpp"

namespace tilesim::kernels {

namespace {

// The bundles before and after each kind of loop, where they do not depend on the kernel's types.
constexpr Count plain_unary_entry = 17;
constexpr Count activation_entry = 30;
constexpr Count exp_entry = 33;
constexpr Count cast_entry = 38;

/// Assumed. A worker mixes a seed for its random generator, sets it and warms it up.
constexpr Count seeding_bundles = 30;

/// Assumed. A tile has no sine, so it takes six bundles to reduce the angle and ten for a
/// polynomial of five terms.
constexpr Count sine_bundles = 16;

/// Assumed. An instruction rounds one of a vector's two floats.
constexpr Count rounding_bundles = 2;

/// Assumed. An update function takes a bundle to convert each operand that is not of the vectors'
/// type. It also takes one for each multiplication or addition, of which its load and store hide
/// two.
Count conversion_bundles(const PointwiseKernel& kernel) {
  return kernel.vector_type() == ElementType::Float ? kernel.half_operands() : 0;
}

/// The bundles before and after a loop with two operands or more.
Count binary_entry_of(const PointwiseKernel& kernel) {
  constexpr Count in_place = 58;
  constexpr Count on_halves = 26;
  constexpr Count on_floats = 29;
  if (kernel.in_place) {
    return in_place;
  }
  return kernel.types[0] == ElementType::Half ? on_halves : on_floats;
}

Count by_type_of(const PointwiseKernel& kernel, Count on_floats, Count on_halves) {
  return kernel.types[0] == ElementType::Half ? on_halves : on_floats;
}

Count unary_entry_of(const PointwiseKernel& kernel) {
  constexpr Count in_place = 55;
  return kernel.in_place ? in_place : plain_unary_entry;
}

/// The bundles per vector of a function that takes `bundles` on floats and has no code for halves.
/// A vector of halves makes two of floats, and each needs a cast both ways.
Count through_floats(const PointwiseKernel& kernel, Count bundles) {
  constexpr Count casts = 2;
  return kernel.types[0] == ElementType::Half ? 2 * (bundles + casts) : bundles;
}

}  // namespace

// The figures come from PopLibs: from its assembly for add, sub, mul and half GELU, and from its
// estimator for the rest, unless marked as assumed. "Div + 4" means the bundles of Div and four
// more.
PointwiseFigures figures_of(const PointwiseKernel& kernel) {
  using enum PointwiseFunction;
  const auto by_type = std::bind_front(by_type_of, kernel);
  const Count binary = binary_entry_of(kernel);
  const Count unary = unary_entry_of(kernel);
  const Count conversions = conversion_bundles(kernel);
  const auto table = std::to_array<std::pair<PointwiseFunction, PointwiseFigures>>({
      {Add, {binary, 0, {}, 1}},
      {Sub, {binary, 0, {}, 1}},
      {Mul, {binary, 0, {}, 1}},
      {Div, {binary, by_type(4, 9), {SlowOp::Divide}}},
      {ReluGrad, {binary, 1, {}, by_type(0, 1)}},  // Assumed: as ReLU
      // Assumed: GELU + 6
      {GeluGrad, {activation_entry, by_type(6, 12), {SlowOp::Tanh}, by_type(0, -3)}},
      // Assumed: exact GELU + 4
      {ExactGeluGrad, {activation_entry, by_type(22, 20), {SlowOp::Divide, SlowOp::Exp}}},
      {SiluGrad, {activation_entry, by_type(5, 7), {SlowOp::Tanh}}},  // Assumed: SiLU + 4
      {SigmoidGrad, {binary, 1}},                                     // Assumed: three instructions
      {TanhGrad, {binary, 1}},                                        // Assumed: three instructions
      {Max, {binary, 1, {}, by_type(0, 1)}},                          // Assumed: as ReLU
      {Min, {binary, 1, {}, by_type(0, 1)}},                          // Assumed: as ReLU
      {Pow, {binary, by_type(4, 6), {SlowOp::Log, SlowOp::Exp}}},     // Assumed: log, multiply, exp
      {Fmod, {binary, by_type(8, 19), {SlowOp::Divide}}},             // Assumed: divide, round + 2
      {Equal, {binary}},
      {Less, {binary}},
      {InverseDeviation, {binary, 3, {SlowOp::Sqrt}}},  // Assumed: as Sqrt + 3
      {ScaledAdd, {binary, conversions}},
      {ScaledSquareAdd, {binary, 1 + conversions}},
      // Assumed: as Div + 4
      {TrustRatio, {binary, 8 + conversions, {SlowOp::Divide, SlowOp::Sqrt}}},
      {Where, {binary}},
      {AddProduct, {binary, 1 + conversions}},
      // Assumed: as Div + 3
      {OverRoot, {binary, 7 + conversions, {SlowOp::Sqrt, SlowOp::Divide}}},
      {Relu, {unary, kernel.in_place ? 0 : 1}},
      {Gelu, {activation_entry, by_type(0, 6), {SlowOp::Tanh}, by_type(0, -3)}},
      {Sigmoid, {unary, by_type(2, 4) - (kernel.in_place ? 2 : 0), {SlowOp::Tanh}}},
      {Tanh, {unary, kernel.in_place ? 0 : 2, {SlowOp::Tanh}}},
      {Exp, {exp_entry, 0, {SlowOp::Exp}}},
      {Sqrt, {plain_unary_entry, by_type(0, 3), {SlowOp::Sqrt}}},
      {Cast, {cast_entry}},
      {Inverse, {plain_unary_entry, by_type(4, 9), {SlowOp::Divide}}},    // Assumed: as Div
      {InverseSqrt, {plain_unary_entry, by_type(0, 3), {SlowOp::Sqrt}}},  // Assumed: as Sqrt
      // Assumed: a quintic
      {Erf, {activation_entry, by_type(14, 12), {SlowOp::Divide, SlowOp::Exp}}},
      // Assumed: Erf + 4
      {ExactGelu, {activation_entry, by_type(18, 16), {SlowOp::Divide, SlowOp::Exp}}},
      {Silu, {activation_entry, by_type(1, 3), {SlowOp::Tanh}}},
      {Sin, {activation_entry, through_floats(kernel, sine_bundles)}},
      {Cos, {activation_entry, through_floats(kernel, sine_bundles)}},
      {Log, {plain_unary_entry, 0, {SlowOp::Log}}},
      {Abs, {unary}},  // Assumed: as squaring
      {Floor, {unary, through_floats(kernel, rounding_bundles)}},
      {Ceil, {unary, through_floats(kernel, rounding_bundles)}},
      {Round, {unary, through_floats(kernel, rounding_bundles)}},
      {DropoutScale, {unary + seeding_bundles, 1}},  // Assumed: one to mask
      {Affine, {unary, conversions}},
      {Clip, {unary, 1}},  // Assumed: as ReLU
  });
  return row_of(table, kernel.function);
}

bool BiasFigures::suits(const PointwiseKernel& kernel) {
  const bool has_function =
      kernel.function == PointwiseFunction::Add || kernel.function == PointwiseFunction::Mul;
  return has_function && kernel.half_operands() == kernel.operands();
}

std::optional<Count> scalar_bundles(const PointwiseKernel& kernel) {
  if (is_floating(kernel.types[0]) && is_floating(kernel.types[1])) {
    return std::nullopt;
  }
  return scalar_loop_bundles + kernel.operands() - 1;
}

}  // namespace tilesim::kernels
