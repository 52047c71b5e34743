#include "models/compiler/planners/conv/cost.hpp"

#include "models/kernels/window_figures.hpp"

namespace tilesim::compiler::conv {
namespace {

/// The number of inputs along one axis that `outputs` consecutive outputs read, ignoring pads.
Count span_of(const kernels::Slide& slide, Count outputs) {
  return std::min(slide.place_of(outputs - 1, slide.taps - 1) + slide.pad_before + 1, slide.input);
}

/// The busiest worker's positions, and the runs that they fall into if no tap is on a pad.
struct WorkerShare {
  Count positions = 0;
  Count runs = 0;
};

WorkerShare worker_share(const Split& own, const TilePrices& tile) {
  const Count rows = own.batch * own.rows;
  const Count positions = ceil_div(rows * own.columns, tile.workers());
  const bool is_aligned = positions % own.columns == 0 || own.columns % positions == 0;
  const Count runs = ceil_div(positions, own.columns) + (is_aligned ? 0 : 1);
  return {positions, std::min({runs, rows, positions})};
}

Cycles matrix_price(const Layer& layer, const kernels::WindowKernel& kernel, const Split& own,
                    const dense::Prices& products) {
  using Clocks = kernels::MatrixWindowClocks;
  const TilePrices& tile = products.tile_prices();
  const kernels::ProductKernel& product = kernel.product;
  const auto [positions, runs] = worker_share(own, tile);
  const kernels::RunLoop loop = kernels::matrix_run_loop(product.input);
  const Count worker = loop.entry + runs * loop.bundles_for(std::min(positions, own.columns)) +
                       positions * products.row_cycles(product);
  const Count weight_bytes = product.k_grain * product.column_grain * size_of(product.input);
  const Cycles block = Cycles(Clocks::weight_block(kernel.rows_per_block()) +
                              tile.loading(weight_bytes / weight_ports_of(kernel))) +
                       tile.clocks(worker) + tile.local_sync();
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
  const auto [positions, runs] = worker_share(own, tile);
  const Count bytes = positions * vector_word_bytes;
  const Count worker =
      figures.loop.entry + runs * figures.loop.per_run +
      std::max(tile.loading(bytes * figures.words_per_position), tile.storing(bytes));
  const Count pieces = layer.slides[0].taps * ceil_div(layer.slides[1].taps, Figures::taps);
  return tile.launch() + (Cycles(Figures::supervisor) + tile.local_sync() + tile.clocks(worker)) *
                             pieces * own.groups * own.outputs;
}

Cycles pool_price(const Layer& layer, const Split& own, const TilePrices& tile) {
  using Figures = kernels::PoolFigures;
  const auto [positions, runs] = worker_share(own, tile);
  const Count per_tap = Figures::per_run + own.groups * Figures::per_vector_and_run(layer.function);
  const Count result_bytes = positions * own.groups * vector_word_bytes;
  const Count tap_bytes = checked_product(result_bytes, layer.taps());
  const Count memory =
      tile.loading(checked_product(tap_bytes, 2)) + tile.storing(tap_bytes + result_bytes);
  return tile.supervisor_vertex(
      Figures::entry +
      checked_product(runs, Figures::per_row + checked_product(layer.taps(), per_tap)) +
      std::max(memory, tile.computing(tap_bytes)));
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

}  // namespace

dense::Prices product_model(const Layer& layer, const Machine& machine, CostModel model,
                            const dense::Surroundings& surroundings) {
  return {{.input = layer.type, .partials = layer.partials, .output = layer.type},
          machine,
          model,
          surroundings};
}

partial_sums::Plan summing_of(const Layer& layer, const Choice& choice) {
  const kernels::WindowKernel& kernel = choice.kernel;
  return {.fan_in = choice.parts.inputs,
          .grain = partial_sums::grain_for(kernel.output_grain * kernel.group_grain),
          .partials = kernel.product.partials,
          .output = layer.type,
          .options = layer.options};
}

Price::Price(const Layer& layer, const Choice& choice, const dense::Prices& products)
    : m_layer(layer), m_exchange(products.exchange_prices()) {
  const auto& [kernel, parts] = choice;
  const TilePrices& tile = products.tile_prices();
  const Split all = grains_of(layer, kernel);
  const Split own{ceil_div(all.batch, parts.batch),   ceil_div(all.groups, parts.groups),
                  ceil_div(all.inputs, parts.inputs), ceil_div(all.outputs, parts.outputs),
                  ceil_div(all.rows, parts.rows),     ceil_div(all.columns, parts.columns)};
  const Count groups = own.groups * kernel.group_grain;
  const Count outputs = own.outputs * kernel.output_grain;
  const Bytes pixel = bytes_of(layer.type, groups * own.inputs * kernel.input_grain);
  const Bytes image = pixel * own.batch * span_of(layer.slides[0], own.rows) *
                      span_of(layer.slides[1], own.columns);
  const Bytes weights = pixel * outputs * (layer.has_weights() ? layer.taps() : 0);
  const Count partials = groups * outputs * own.batch * own.rows * own.columns;

  // The image arrives in the previous op's element order, and must be copied into the kernel's.
  const Bytes own_image(image.count() / parts.outputs);
  m_halo = m_exchange.fixed() + m_exchange.streaming(own_image) + m_exchange.rearranging_call() +
           tile.shared(own_image.count() / 2);
  m_fetch = products.gathering({image, parts.outputs, true}, {weights, choice.positions()});
  m_kernel = kernel_price(layer, kernel, own, products);
  m_summing = price_of(summing_of(layer, choice), partials, tile, m_exchange, products.model());
  m_reading = products.reading_result(ceil_div(partials, parts.inputs), false);
  const Bytes result = bytes_of(kernel.product.partials, partials);
  m_temp_bytes = std::max({own_image * 2,
                           (parts.outputs > 1 ? own_image : Bytes(0)) + image + weights + result,
                           result * (parts.inputs > 1 ? 2 : 1)});
}

Estimate Price::estimate() const {
  Estimate estimate{{}, m_temp_bytes};
  Breakdown& cycles = estimate.cycles;
  m_exchange.add(cycles, phase::halo, m_halo, 1);
  if (m_fetch > Cycles(0)) {
    m_exchange.add(cycles, phase::exchange, m_fetch, 1);
  }
  cycles.add(m_layer.has_weights() ? phase::multiply : phase::pool, Activity::Kernels, m_kernel);
  m_summing.add_to(cycles, m_exchange);
  return estimate;
}

}  // namespace tilesim::compiler::conv
