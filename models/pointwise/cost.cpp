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
  const Count binary = kernel.types[0] == ElementType::Half ? 26 : 29;
  const Count saved = kernel.in_place ? 2 : 0;
  const auto table = std::to_array<Prices>({
      {binary, 58, 3, 3},               // Add
      {binary, 58, 3, 3},               // Sub
      {binary, 58, 3, 3},               // Mul
      {binary, 58, 10, 21},             // Div
      {binary, 58, 3, 4},               // ReluGrad, as max
      {30, 30, 16, 11},                 // GeluGrad, as GELU and two products
      {binary, 58, 3, 4},               // Max
      {binary, 58, 3, 4},               // Min
      {binary, 58, 22, 14},             // Pow, as an exponential, a logarithm and a product
      {binary, 58, 5, 5},               // Equal, as a scalar loop
      {binary, 58, 5, 5},               // Less, the same
      {binary, 58, 6, 6},               // Where, the same
      {17, 55, 3, 3},                   // Relu
      {30, 30, 10, 5},                  // Gelu
      {17, 55, 12 - saved, 6 - saved},  // Sigmoid
      {17, 55, 12 - saved, 4 - saved},  // Tanh
      {33, 33, 6, 4},                   // Exp
      {17, 17, 10, 23},                 // Sqrt
      {38, 38, 1, 1},                   // Cast, per vector of the wider type
      {17, 17, 10, 21},                 // Inverse, as division
      {17, 17, 8, 19},                  // InverseSqrt
      {30, 30, 26, 28},                 // Erf, as its kernel is assumed
      {30, 30, 30, 32},                 // ExactGelu, the same
      {17, 55, 3, 3},                   // Clip, as ReLU
  });
  static_assert(table.size() == index(PointwiseFunction::Clip) + 1);
  return table.at(index(kernel.function));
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
