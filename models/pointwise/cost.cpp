#include "models/planning/exchange_price.hpp"
#include "models/pointwise/plan.hpp"

namespace tilesim::pointwise {
namespace {

/// Worker cycles, by PopLibs's estimators.
struct Prices {
  Count overhead;
  Count overhead_in_place;
  Count per_float_vector;
  Count per_half_vector;
};

Prices prices_of(const PointwiseKernel& kernel) {
  using enum PointwiseFunction;
  const Count binary = kernel.types[0] == ElementType::Half ? 26 : 29;
  const Count saved = kernel.in_place ? 2 : 0;
  const auto table = std::to_array<std::pair<PointwiseFunction, Prices>>({
      {Add, {binary, 58, 3, 3}},
      {Sub, {binary, 58, 3, 3}},
      {Mul, {binary, 58, 3, 3}},
      {Div, {binary, 58, 10, 21}},
      {ReluGrad, {binary, 58, 3, 4}},  // As max
      {GeluGrad, {30, 30, 16, 11}},    // As GELU and two products
      {Max, {binary, 58, 3, 4}},
      {Min, {binary, 58, 3, 4}},
      {Pow, {binary, 58, 22, 14}},  // As an exponential, a logarithm and a product
      {Equal, {binary, 58, 5, 5}},  // As a scalar loop
      {Less, {binary, 58, 5, 5}},   // The same
      {Where, {binary, 58, 6, 6}},  // The same
      {Relu, {17, 55, 3, 3}},
      {Gelu, {30, 30, 10, 5}},
      {Sigmoid, {17, 55, 12 - saved, 6 - saved}},
      {Tanh, {17, 55, 12 - saved, 4 - saved}},
      {Exp, {33, 33, 6, 4}},
      {Sqrt, {17, 17, 10, 23}},
      {Cast, {38, 38, 1, 1}},       // Per vector of the wider type
      {Inverse, {17, 17, 10, 21}},  // As division
      {InverseSqrt, {17, 17, 8, 19}},
      {Erf, {30, 30, 26, 28}},        // As its kernel is assumed
      {ExactGelu, {30, 30, 30, 32}},  // The same
      {Clip, {17, 55, 3, 3}},         // As ReLU
  });
  return row_of(table, kernel.function);
}

}  // namespace

void add_estimate(Estimate& estimate, const Plan& plan, const PhaseNames& phases,
                  const Machine& machine) {
  const PointwiseKernel& kernel = plan.kernel;
  Bytes fetched;
  for (std::size_t i = 0; i < plan.fetched.size(); ++i) {
    if (plan.fetched[i]) {
      fetched += bytes_of(kernel.types.at(i + 1), most_on_a_tile(*plan.fetched[i]));
    }
  }
  if (fetched > Bytes(0)) {
    const ExchangePrices exchange(machine);
    exchange.add(estimate.cycles, phases.broadcast, exchange.fixed() + exchange.streaming(fetched),
                 1);
    estimate.temp_bytes = std::max(estimate.temp_bytes, fetched);
  }

  const Prices prices = prices_of(kernel);
  const Count workers = machine.tile.workers;
  const Count vectors = ceil_div(most_on_a_tile(*plan.output), kernel.lanes() * workers);
  const bool halves = kernel.types[0] == ElementType::Half;
  const Count slowest = (kernel.in_place ? prices.overhead_in_place : prices.overhead) +
                        vectors * (halves ? prices.per_half_vector : prices.per_float_vector);
  estimate.cycles.add(phases.compute, Activity::Kernels,
                      Cycles(slowest) * workers + supervisor_price);
}

}  // namespace tilesim::pointwise
