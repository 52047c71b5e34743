#include "models/kernels/pointwise_figures.hpp"

#include "models/kernels/spread.hpp"

namespace tilesim::kernels {

namespace {

/// Cycles and bundles that several functions have in common.
struct CommonFigures {
  Count binary = 0;  ///< The overhead of a loop with two operands or more.
  Count unary = 0;
  Count saved = 0;  ///< By working in place.
  Count sine = 0;
  Count rounding = 0;
  Count conversions = 0;
};

CommonFigures common_figures_of(const PointwiseKernel& kernel) {
  const bool is_half = kernel.types[0] == ElementType::Half;
  const Count binary_apart = is_half ? 26 : 29;
  return {
      .binary = kernel.in_place ? 58 : binary_apart,
      .unary = kernel.in_place ? 55 : 17,
      .saved = kernel.in_place ? 2 : 0,
      // Assumed. A tile has no sine, so it takes six bundles to reduce the angle and ten for a
      // polynomial of five terms. Four halves make two vectors of floats, with a cast each way.
      .sine = is_half ? 2 * (16 + 2) : 16,
      // Assumed. An instruction rounds one float.
      .rounding = is_half ? 2 * (2 + 2) : 2,
      // Assumed. An update takes a bundle for each multiplication or addition, of which its load
      // and store hide two, and one to convert each operand that is not of the vectors' type.
      .conversions = kernel.vector_type() == ElementType::Float ? kernel.half_operands() : 0};
}

// Assumed. A worker mixes a seed for its random generator, sets it and warms it up.
constexpr Count seeding = 30;

}  // namespace

// The figures come from PopLibs: from its assembly for add, sub, mul and half GELU, and from its
// estimator for the rest, unless marked as assumed.
PointwiseFigures figures_of(const PointwiseKernel& kernel) {
  using enum PointwiseFunction;
  const auto by_type = [&](Count floats, Count halves) {
    return kernel.types[0] == ElementType::Half ? halves : floats;
  };
  const auto [binary, unary, saved, sine, rounding, conversions] = common_figures_of(kernel);
  const auto table = std::to_array<std::pair<PointwiseFunction, PointwiseFigures>>({
      {Add, {binary, 0, {}, 1}},
      {Sub, {binary, 0, {}, 1}},
      {Mul, {binary, 0, {}, 1}},
      {Div, {binary, by_type(4, 9), {SlowOp::Divide}}},
      {ReluGrad, {binary, 1, {}, by_type(0, 1)}},  // Assumed, as ReLU
      {GeluGrad,
       {30, by_type(6, 12), {SlowOp::Tanh}, by_type(0, -3)}},  // Assumed, GELU and six more
      {ExactGeluGrad, {30, by_type(22, 20), {SlowOp::Divide, SlowOp::Exp}}},  // Assumed, four more
      {SiluGrad, {30, by_type(5, 7), {SlowOp::Tanh}}},             // Assumed, SiLU and four more
      {SigmoidGrad, {binary, 1}},                                  // Assumed: three instructions
      {TanhGrad, {binary, 1}},                                     // The same
      {Max, {binary, 1, {}, by_type(0, 1)}},                       // Assumed, as ReLU
      {Min, {binary, 1, {}, by_type(0, 1)}},                       // The same
      {Pow, {binary, by_type(4, 6), {SlowOp::Log, SlowOp::Exp}}},  // Assumed
      {Fmod, {binary, by_type(8, 19), {SlowOp::Divide}}},  // Assumed: divide, round, two more
      {Equal, {binary}},
      {Less, {binary}},
      {InverseDeviation, {binary, 3, {SlowOp::Sqrt}}},  // Assumed, as the root and three more
      {ScaledAdd, {binary, conversions}},
      {ScaledSquareAdd, {binary, 1 + conversions}},
      {TrustRatio, {binary, 8 + conversions, {SlowOp::Divide, SlowOp::Sqrt}}},  // As division, and
                                                                                // four to choose
      {Where, {binary}},
      {AddProduct, {binary, 1 + conversions}},
      {OverRoot,
       {binary, 7 + conversions, {SlowOp::Sqrt, SlowOp::Divide}}},  // As division, and three more
      {Relu, {unary, kernel.in_place ? 0 : 1}},
      {Gelu, {30, by_type(0, 6), {SlowOp::Tanh}, by_type(0, -3)}},
      {Sigmoid, {unary, by_type(2, 4) - saved, {SlowOp::Tanh}}},
      {Tanh, {unary, 2 - saved, {SlowOp::Tanh}}},
      {Exp, {33, 0, {SlowOp::Exp}}},
      {Sqrt, {17, by_type(0, 3), {SlowOp::Sqrt}}},
      {Cast, {38}},
      {Inverse, {17, by_type(4, 9), {SlowOp::Divide}}},             // Assumed, as division
      {InverseSqrt, {17, by_type(0, 3), {SlowOp::Sqrt}}},           // Assumed, as the root
      {Erf, {30, by_type(14, 12), {SlowOp::Divide, SlowOp::Exp}}},  // Assumed, with a quintic
      {ExactGelu,
       {30, by_type(18, 16), {SlowOp::Divide, SlowOp::Exp}}},  // Assumed, erf and four more
      {Silu, {30, by_type(1, 3), {SlowOp::Tanh}}},
      {Sin, {30, sine}},
      {Cos, {30, sine}},
      {Log, {17, 0, {SlowOp::Log}}},
      {Abs, {unary}},  // Assumed, as squaring, which is also one instruction
      {Floor, {unary, rounding}},
      {Ceil, {unary, rounding}},
      {Round, {unary, rounding}},
      {DropoutScale, {unary + seeding, 1}},  // Assumed: one instruction masks a vector at random
      {Affine, {unary, conversions}},
      {Clip, {unary, 1}},  // Assumed, as ReLU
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
