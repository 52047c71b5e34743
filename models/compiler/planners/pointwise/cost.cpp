#include "models/compiler/planners/exchange_price.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"
#include "models/kernels/pointwise_figures.hpp"
#include "models/tensor/regroup.hpp"

namespace tilesim::compiler::pointwise {
namespace {

/// The worker cycles for `vectors` vectors, by PopLibs's estimators. The corrected model takes the
/// assembly's count where that differs.
Count loop_price(const kernels::PointwiseKernel& kernel, Count vectors, const TilePrices& tile,
                 CostModel model = CostModel::Vendor) {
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
    arithmetic += tile.slow(op, kernel.vector_type(), vectors * kernel.lanes());
  }
  const Count excess = model == CostModel::Vendor ? figures.estimator_excess : 0;
  return figures.entry + vectors * (figures.per_vector + excess) + std::max(memory, arithmetic);
}

/// The price of the special kernel for biases. Empty unless the last input is broadcast, and runs
/// along the output's fastest axis.
std::optional<Cycles> bias_price(const Plan& plan, const TilePrices& tile) {
  using Figures = kernels::BiasFigures;
  if (!Figures::suits(plan.kernel) || !plan.fetched.back()) {
    return std::nullopt;
  }
  const std::optional<std::size_t> output = fastest_axis(*plan.output);
  const std::optional<std::size_t> bias = fastest_axis(*plan.fetched.back());
  if (!output || !bias ||
      plan.output->shape.size() - *output != plan.fetched.back()->shape.size() - *bias) {
    return std::nullopt;
  }
  const Count strips = ceil_div(most_on_a_tile(*plan.fetched.back()), Figures::strip_elements);
  const Count bytes =
      bytes_of(ElementType::Half, ceil_div(most_on_a_tile(*plan.output), tile.workers())).count();
  return tile.launch() + Figures::supervisor +
         tile.clocks(Figures::entry + strips * Figures::per_strip +
                     std::max(tile.copying(bytes), tile.computing(bytes)));
}

}  // namespace

SharedLayout spread_if_quicker(const SharedLayout& layout, ElementType type,
                               Count cycles_per_vector, const PlanTarget& target) {
  if (!layout || layout->pieces.empty()) {
    return layout;
  }
  const TilePrices tile(target.machine.tile);
  const ExchangePrices exchange(target.machine);
  const Bytes fullest = bytes_of(type, std::ranges::max(used_elements(*layout)));
  const Bytes even =
      std::max(bytes_of(type, ceil_div(element_count(layout->shape), target.tiles.size)),
               Bytes(least_bytes_per_tile));
  const Cycles gain = tile.shared((fullest - even).count() / vector_word_bytes * cycles_per_vector);
  const Cycles cost = exchange.fixed() + exchange.streaming(fullest) +
                      exchange.copying_in_pieces(even, vector_word_bytes);
  return gain > cost ? share(spread_evenly(*layout, type, target.tiles)) : layout;
}

Count cycles_per_vector(const kernels::PointwiseKernel& kernel, const Machine& machine) {
  const TilePrices tile(machine.tile);
  return loop_price(kernel, 1, tile) - loop_price(kernel, 0, tile);
}

CastPrice::CastPrice(ElementType from, ElementType to, const TilePrices& tile)
    : m_from(from), m_to(to) {
  const kernels::PointwiseKernel kernel{kernels::PointwiseFunction::Cast, {to, from}};
  m_lanes = kernel.lanes();
  m_entry = loop_price(kernel, 0, tile);
  m_per_vector = loop_price(kernel, 1, tile) - m_entry;
}

Cycles CastPrice::cycles(Bytes made, const TilePrices& tile) const {
  const Count vectors = ceil_div(made.count() / size_of(m_to), m_lanes * tile.workers());
  return tile.pointwise_vertex(m_entry + vectors * m_per_vector);
}

void add_estimate(Estimate& estimate, const Plan& plan, const PhaseNames& phases,
                  const Machine& machine, CostModel model) {
  const kernels::PointwiseKernel& kernel = plan.kernel;
  Bytes fetched;
  for (std::size_t i = 0; i < plan.fetched.size(); ++i) {
    if (plan.fetched[i]) {
      fetched += bytes_of(kernel.types.at(i + 1), most_on_a_tile(*plan.fetched[i]));
    }
  }
  if (fetched > Bytes(0)) {
    ExchangePrices(machine).add_exchange(estimate.cycles, phases.broadcast, fetched);
    estimate.temp_bytes = std::max(estimate.temp_bytes, fetched);
  }

  const TilePrices tile(machine.tile);
  const Count vectors = ceil_div(most_on_a_tile(*plan.output), kernel.lanes() * tile.workers());
  const Cycles general = tile.pointwise_vertex(loop_price(kernel, vectors, tile, model));
  estimate.cycles.add(phases.compute, Activity::Kernels,
                      std::min(general, bias_price(plan, tile).value_or(general)));
}

}  // namespace tilesim::compiler::pointwise
