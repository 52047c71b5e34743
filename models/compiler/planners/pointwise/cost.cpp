#include "models/compiler/planners/exchange_price.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"
#include "models/kernels/pointwise_figures.hpp"

namespace tilesim::compiler::pointwise {
namespace {

/// Worker cycles for so many vectors, by PopLibs's estimators.
Count loop_price(const kernels::PointwiseKernel& kernel, Count vectors, const TilePrices& tile) {
  const kernels::PointwiseFigures figures = kernels::figures_of(kernel);
  if (const std::optional<Count> per_element = kernels::scalar_bundles(kernel)) {
    return figures.entry + vectors * *per_element;
  }
  const Count bytes = vectors * vector_word_bytes;
  const Count memory = kernel.function == kernels::PointwiseFunction::Cast
                           ? tile.copying(bytes)
                           : tile.loading(bytes) + tile.storing(bytes);
  Count arithmetic = figures.slow.empty() ? tile.computing(bytes) : 0;
  for (const SlowOp op : figures.slow) {
    arithmetic += tile.slow(op, kernel.types[0], vectors * kernel.lanes());
  }
  return figures.entry + vectors * (figures.per_vector + figures.estimator_excess) +
         std::max(memory, arithmetic);
}

}  // namespace

void add_estimate(Estimate& estimate, const Plan& plan, const PhaseNames& phases,
                  const Machine& machine) {
  const kernels::PointwiseKernel& kernel = plan.kernel;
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

  const TilePrices tile(machine.tile);
  const Count vectors = ceil_div(most_on_a_tile(*plan.output), kernel.lanes() * tile.workers());
  estimate.cycles.add(phases.compute, Activity::Kernels,
                      tile.pointwise_vertex(loop_price(kernel, vectors, tile)));
}

}  // namespace tilesim::compiler::pointwise
