// The unnamed numbers in this file are the coefficients of the formulas in docs/convolutions.md.
#include "models/compiler/planners/conv/cost.hpp"

namespace tilesim::compiler::conv {
namespace {

/// The number of inputs along one axis that `outputs` consecutive outputs read, ignoring pads.
Count span_of(const kernels::Slide& slide, Count outputs) {
  return std::min(slide.place_of(outputs - 1, slide.taps - 1) + slide.pad_before + 1, slide.input);
}

Cycles matrix_price(const Layer& layer, const kernels::WindowKernel& kernel, const Split& own,
                    const dense::Prices& products) {
  const TilePrices& tile = products.tile_prices();
  const Count positions = own.batch * own.rows * own.columns;
  const dense::Split grains{own.groups, positions,
                            checked_product(own.inputs, kernel.passes(layer.slides)), own.outputs};
  const bool follows_on = layer.taps() == 1 && layer.slides[0].stride * layer.slides[1].stride == 1;
  const Count restarts = follows_on ? 0 : (ceil_div(positions, tile.workers()) - 1) / own.columns;
  return tile.launch() + products.matrix_cycles(kernel.product, grains) +
         tile.clocks(restarts * 19) * grains.groups * grains.depth * grains.columns;
}

Cycles channelwise_price(const Layer& layer, const Split& own, const TilePrices& tile) {
  const Count vectors =
      ceil_div(own.groups * own.outputs * own.batch * own.rows * own.columns, tile.workers());
  const Count loaded = checked_product(vectors, layer.taps() * vector_word_bytes);
  const Count computed = checked_product(loaded, layer.has_weights() ? 2 : 1);
  return tile.pointwise_vertex(30 + vectors * (3 + layer.slides[0].taps) +
                               std::max(tile.loading(loaded), tile.computing(computed)) +
                               tile.storing(vectors * vector_word_bytes));
}

}  // namespace

dense::Prices product_model(const Layer& layer, const Machine& machine) {
  return {{.input = layer.type, .partials = layer.partials, .output = layer.type}, machine};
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
  const Bytes own_weights(weights.count() / choice.positions());
  m_halo = m_exchange.fixed() + m_exchange.streaming(own_image) + m_exchange.rearranging_call() +
           tile.shared(own_image.count() / 2);
  const Count speed = parts.outputs % 2 == 0 ? m_exchange.fabric().neighbour_speedup() : 1;
  if (const Bytes fetched = Bytes((image - own_image).count() / speed) + weights - own_weights;
      fetched > Bytes(0)) {
    m_fetch = m_exchange.fixed() + m_exchange.streaming(fetched) + tile.copy_call();
  }
  m_kernel = kernel.is_matrix() ? matrix_price(layer, kernel, own, products)
                                : channelwise_price(layer, own, tile);
  m_reduction = products.reduction(parts.inputs, partials);
  if (parts.inputs == 1 && kernel.product.partials != layer.type) {
    m_reduction.compute = products.casting(partials);
  }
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
  if (m_reduction.stages > 0) {
    m_exchange.add(cycles, phase::reduce, m_reduction.exchange, m_reduction.stages);
  }
  if (m_reduction.compute > Cycles(0)) {
    cycles.add(m_reduction.stages > 0 ? phase::reduce : phase::cast, Activity::Kernels,
               m_reduction.compute);
  }
  return estimate;
}

}  // namespace tilesim::compiler::conv
