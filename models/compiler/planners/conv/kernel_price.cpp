#include "models/compiler/planners/conv/kernel_price.hpp"

#include <algorithm>

#include "models/kernels/window_figures.hpp"

namespace tilesim::compiler::conv {
namespace {

/// The most that `price` gives for any worker's share of a field.
template <class WorkerPrice>
Count slowest_worker(const kernels::Field& field, const TilePrices& tile,
                     const WorkerPrice& price) {
  Count slowest = 0;
  for (Count worker = 0; worker < tile.workers(); ++worker) {
    slowest = std::max(slowest, price(field.share_of(tile.workers(), worker), field.columns));
  }
  return slowest;
}

/// The slowest workers' clocks, summed over the pieces into which a kernel cuts the window.
template <class WorkerPrice>
Cycles over_window(const Layer& layer, const Split& own, const std::optional<BrickOutputs>& place,
                   std::array<Count, 2> piece, const TilePrices& tile, const WorkerPrice& price) {
  if (!place) {
    const kernels::Field field{own.batch * ceil_div(own.rows, layer.slides[0].spread),
                               ceil_div(own.columns, layer.slides[1].spread)};
    return tile.clocks(slowest_worker(field, tile, price)) *
           ceil_div(layer.slides[0].taps, piece[0]) * ceil_div(layer.slides[1].taps, piece[1]);
  }
  Cycles total;
  const kernels::PerWindowAxis<Interval> brick{
      .batch = {0, own.batch}, .rows = place->front(), .columns = place->back()};
  for (const auto& [field, pieces] : fields_of(layer.slides, brick, piece)) {
    total += tile.clocks(slowest_worker(field, tile, price)) * pieces;
  }
  return total;
}

/// The supervisor's cycles for one block of weights.
Cycles weight_block_price(const kernels::WindowKernel& kernel, const TilePrices& tile) {
  const kernels::ProductKernel& product = kernel.product;
  const Count bytes = product.k_grain * product.column_grain * size_of(product.input);
  return Cycles(kernels::MatrixWindowClocks::weight_block(kernel.rows_per_block()) +
                tile.loading(bytes / weight_ports_of(kernel))) +
         tile.local_sync();
}

Cycles matrix_price(const Layer& layer, const kernels::WindowKernel& kernel, const Split& own,
                    const dense::Prices& products, const std::optional<BrickOutputs>& place) {
  using Clocks = kernels::MatrixWindowClocks;
  const TilePrices& tile = products.tile_prices();
  const kernels::ProductKernel& product = kernel.product;
  const kernels::RunLoop loop = kernels::matrix_run_loop(product.input);
  const Count per_position = products.row_cycles(product);
  const auto worker = [&](const kernels::WorkerRuns& runs, Count columns) {
    return loop.bundles_for(runs, columns) + runs.positions * per_position;
  };
  const Cycles turn(Clocks::loop_turn);
  const Cycles window = (turn + weight_block_price(kernel, tile) * layer.slides[1].taps) *
                            ceil_div(layer.slides[0].taps, kernel.rows_per_block()) +
                        over_window(layer, own, place, {kernel.rows_per_block(), 1}, tile, worker);
  const Count partial_bytes =
      own.batch * own.rows * own.columns * product.column_grain * size_of(product.partials);
  const Cycles clearing =
      Cycles(Clocks::output_block) +
      tile.clocks(Clocks::clearing_bundles + tile.storing(ceil_div(partial_bytes, tile.workers())));
  const Cycles group = Cycles(Clocks::group) + tile.local_sync() + clearing * own.outputs +
                       (turn + (turn + window) * own.outputs) * own.inputs;
  return tile.launch() + Cycles(Clocks::entry) + group * own.groups;
}

Cycles sliding_price(const Layer& layer, const kernels::WindowKernel& kernel, const Split& own,
                     const TilePrices& tile, const std::optional<BrickOutputs>& place) {
  using Figures = kernels::SlidingFigures;
  const Figures figures = Figures::of(kernel.loop, layer.slides[1].stride);
  const auto worker = [&](const kernels::WorkerRuns& runs, Count columns) {
    const Count bytes = runs.positions * vector_word_bytes;
    return figures.loop.bundles_for(runs, columns) +
           std::max(tile.loading(bytes * figures.words_per_position), tile.storing(bytes));
  };
  const Count pieces = layer.slides[0].taps * ceil_div(layer.slides[1].taps, Figures::taps);
  const Cycles window = (Cycles(Figures::supervisor) + tile.local_sync()) * pieces +
                        over_window(layer, own, place, {1, Figures::taps}, tile, worker);
  return tile.launch() + window * own.groups * own.outputs;
}

Cycles pool_price(const Layer& layer, const Split& own, const TilePrices& tile) {
  using Figures = kernels::PoolFigures;
  const Count per_tap = Figures::per_run + own.groups * Figures::per_vector_and_run(layer.function);
  const Count per_row = Figures::per_row + checked_product(layer.taps(), per_tap);
  const auto worker = [&](const kernels::WorkerRuns& runs, Count /*columns*/) {
    const Count result_bytes = runs.positions * own.groups * vector_word_bytes;
    const Count tap_bytes = checked_product(result_bytes, layer.taps());
    const Count memory =
        tile.loading(checked_product(tap_bytes, 2)) + tile.storing(tap_bytes + result_bytes);
    return Figures::entry + checked_product(runs.runs(), per_row) +
           std::max(memory, tile.computing(tap_bytes));
  };
  return tile.supervisor_vertex(slowest_worker({own.batch * own.rows, own.columns}, tile, worker));
}

Cycles depthwise_price(const Layer& layer, const Split& own, const TilePrices& tile) {
  using Figures = kernels::DepthwiseFigures;
  const Count vectors =
      ceil_div(own.groups * own.outputs * own.batch * own.rows * own.columns, tile.workers());
  const Count rows = layer.slides[0].live_taps();
  const Count loaded =
      checked_product(vectors, rows * layer.slides[1].live_taps() * vector_word_bytes);
  const Count memory = tile.loading(loaded) + tile.storing(vectors * vector_word_bytes);
  return tile.supervisor_vertex(
      Figures::entry + vectors * (Figures::per_vector + rows * Figures::per_tap_row) +
      std::max(memory, tile.computing(checked_product(loaded, Figures::steps))));
}

}  // namespace

Cycles kernel_price(const Layer& layer, const kernels::WindowKernel& kernel, const Split& own,
                    const dense::Prices& products, const std::optional<BrickOutputs>& place) {
  const TilePrices& tile = products.tile_prices();
  if (kernel.is_matrix()) {
    return matrix_price(layer, kernel, own, products, place);
  }
  if (!layer.has_weights()) {
    return pool_price(layer, own, tile);
  }
  return kernel.loop == kernels::ChannelwiseLoop::Plain
             ? depthwise_price(layer, own, tile)
             : sliding_price(layer, kernel, own, tile, place);
}

Cycles least_kernel_price(const Layer& layer, const kernels::WindowKernel& kernel, const Split& own,
                          Count positions, const dense::Prices& products) {
  const TilePrices& tile = products.tile_prices();
  const Count share = ceil_div(positions, layer.spread() * tile.workers());
  const Count blocks = own.groups * own.inputs * own.outputs;
  if (!kernel.is_matrix()) {
    // Each of these kernels loads a vector for each position and row of the window.
    return tile.clocks(tile.loading(share * vector_word_bytes)) * blocks * layer.slides[0].taps;
  }
  const kernels::RunLoop loop = kernels::matrix_run_loop(kernel.product.input);
  const Count least_run = std::min(loop.bundles_for(1), loop.per_run);
  const Count worker = loop.entry + least_run + share * products.row_cycles(kernel.product);
  return (weight_block_price(kernel, tile) + tile.clocks(worker)) * blocks *
         kernel.passes(layer.slides);
}

}  // namespace tilesim::compiler::conv
