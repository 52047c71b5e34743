#include "models/compiler/planners/conv/kernel_price.hpp"

#include <algorithm>

#include "models/kernels/window_figures.hpp"

namespace tilesim::compiler::conv {
namespace {

/// The most that `price` gives for any worker's share of a brick.
template <class WorkerPrice>
Count slowest_worker(const Split& own, const TilePrices& tile, const WorkerPrice& price) {
  const kernels::Field field{own.batch * own.rows, own.columns};
  Count slowest = 0;
  for (Count worker = 0; worker < tile.workers(); ++worker) {
    slowest = std::max(slowest, price(field.share_of(tile.workers(), worker)));
  }
  return slowest;
}

/// The supervisor's part of one block of weights.
Cycles weight_block_price(const kernels::WindowKernel& kernel, const TilePrices& tile) {
  const kernels::ProductKernel& product = kernel.product;
  const Count bytes = product.k_grain * product.column_grain * size_of(product.input);
  return Cycles(kernels::MatrixWindowClocks::weight_block(kernel.rows_per_block()) +
                tile.loading(bytes / weight_ports_of(kernel))) +
         tile.local_sync();
}

Cycles matrix_price(const Layer& layer, const kernels::WindowKernel& kernel, const Split& own,
                    const dense::Prices& products) {
  using Clocks = kernels::MatrixWindowClocks;
  const TilePrices& tile = products.tile_prices();
  const kernels::ProductKernel& product = kernel.product;
  const kernels::RunLoop loop = kernels::matrix_run_loop(product.input);
  const Count per_position = products.row_cycles(product);
  const Count worker = slowest_worker(own, tile, [&](const kernels::WorkerRuns& runs) {
    return loop.bundles_for(runs, own.columns) + runs.positions * per_position;
  });
  const Cycles block = weight_block_price(kernel, tile) + tile.clocks(worker);
  const Cycles turn(Clocks::loop_turn);
  const Cycles window = (turn + block * layer.slides[1].taps) *
                        ceil_div(layer.slides[0].taps, kernel.rows_per_block());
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
                     const TilePrices& tile) {
  using Figures = kernels::SlidingFigures;
  const Figures figures = Figures::of(kernel.loop, layer.slides[1].stride);
  const Count worker = slowest_worker(own, tile, [&](const kernels::WorkerRuns& runs) {
    const Count bytes = runs.positions * vector_word_bytes;
    return figures.loop.bundles_for(runs, own.columns) +
           std::max(tile.loading(bytes * figures.words_per_position), tile.storing(bytes));
  });
  const Count pieces = layer.slides[0].taps * ceil_div(layer.slides[1].taps, Figures::taps);
  return tile.launch() + (Cycles(Figures::supervisor) + tile.local_sync() + tile.clocks(worker)) *
                             pieces * own.groups * own.outputs;
}

Cycles pool_price(const Layer& layer, const Split& own, const TilePrices& tile) {
  using Figures = kernels::PoolFigures;
  const Count per_tap = Figures::per_run + own.groups * Figures::per_vector_and_run(layer.function);
  const Count per_row = Figures::per_row + checked_product(layer.taps(), per_tap);
  return tile.supervisor_vertex(slowest_worker(own, tile, [&](const kernels::WorkerRuns& runs) {
    const Count result_bytes = runs.positions * own.groups * vector_word_bytes;
    const Count tap_bytes = checked_product(result_bytes, layer.taps());
    const Count memory =
        tile.loading(checked_product(tap_bytes, 2)) + tile.storing(tap_bytes + result_bytes);
    return Figures::entry + checked_product(runs.runs(), per_row) +
           std::max(memory, tile.computing(tap_bytes));
  }));
}

Cycles depthwise_price(const Layer& layer, const Split& own, const TilePrices& tile) {
  using Figures = kernels::DepthwiseFigures;
  const Count vectors =
      ceil_div(own.groups * own.outputs * own.batch * own.rows * own.columns, tile.workers());
  const Count loaded = checked_product(vectors, layer.taps() * vector_word_bytes);
  const Count memory = tile.loading(loaded) + tile.storing(vectors * vector_word_bytes);
  return tile.supervisor_vertex(
      Figures::entry +
      vectors * (Figures::per_vector + layer.slides[0].taps * Figures::per_tap_row) +
      std::max(memory, tile.computing(checked_product(loaded, Figures::steps))));
}

}  // namespace

Cycles kernel_price(const Layer& layer, const kernels::WindowKernel& kernel, const Split& own,
                    const dense::Prices& products) {
  const TilePrices& tile = products.tile_prices();
  if (kernel.is_matrix()) {
    return matrix_price(layer, kernel, own, products);
  }
  if (!layer.has_weights()) {
    return pool_price(layer, own, tile);
  }
  return kernel.loop == kernels::ChannelwiseLoop::Plain ? depthwise_price(layer, own, tile)
                                                        : sliding_price(layer, kernel, own, tile);
}

Cycles least_kernel_price(const Layer& layer, const kernels::WindowKernel& kernel, const Split& own,
                          Count positions, const dense::Prices& products) {
  const TilePrices& tile = products.tile_prices();
  const Count share = ceil_div(positions, tile.workers());
  const Count blocks = own.groups * own.inputs * own.outputs;
  if (!kernel.is_matrix()) {
    // Each of these kernels loads a vector for each position and row of the window.
    return tile.clocks(tile.loading(share * vector_word_bytes)) * blocks * layer.slides[0].taps;
  }
  const kernels::RunLoop loop = kernels::matrix_run_loop(kernel.product.input);
  const Count worker = loop.entry + loop.per_run + share * products.row_cycles(kernel.product);
  return (weight_block_price(kernel, tile) + tile.clocks(worker)) * blocks *
         kernel.passes(layer.slides);
}

}  // namespace tilesim::compiler::conv
