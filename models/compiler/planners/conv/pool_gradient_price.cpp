#include "models/compiler/planners/conv/pool_gradient_price.hpp"

#include <algorithm>

#include "models/compiler/planners/conv/cost.hpp"
#include "models/kernels/window_figures.hpp"

namespace tilesim::compiler::conv {

Count pool_channel_block(const Layer& layer) {
  constexpr Count most_vectors = 4;
  Count block = most_vectors * lanes_of(layer.type);
  while (block > lanes_of(layer.type) && layer.groups % block != 0) {
    block /= 2;
  }
  return block;
}

PoolGradientPrice::PoolGradientPrice(const Layer& layer, const Split& parts,
                                     const CorrectedPrices& prices)
    : m_layer(layer),
      m_prices(prices),
      m_block(pool_channel_block(layer)),
      m_planes(ceil_div(layer.batch, parts.batch) *
               ceil_div(ceil_div(layer.groups, m_block), parts.groups)) {
  for (std::size_t axis = 0; axis < layer.slides.size(); ++axis) {
    const kernels::Slide& slide = layer.slides.at(axis);
    const Count reach = (slide.taps - 1) * slide.dilation;
    m_pixels.at(axis) = ceil_div(slide.input, axis == 0 ? parts.rows : parts.columns);
    m_windows.at(axis) = std::min(ceil_div(m_pixels.at(axis) + reach, slide.stride), slide.output);
    m_halo.at(axis) = std::min((m_windows.at(axis) - 1) * slide.stride + reach + 1, slide.input);
  }
}

Bytes PoolGradientPrice::temp_bytes() const {
  const Bytes winners(takes_max() ? positions(m_windows) * m_block * word_bytes : 0);
  return fetched() + std::max(fetched(), winners + bytes(positions(m_pixels)));
}

Estimate PoolGradientPrice::estimate(const ExchangePrices& exchange) const {
  Estimate estimate{{}, temp_bytes()};
  exchange.add(estimate.cycles, phase::halo, exchanging(), inputs());
  estimate.cycles.add(phase::halo, Activity::Rearranging, fetching() - exchanging());
  estimate.cycles.add(phase::pool, Activity::Kernels, kernel());
  return estimate;
}

Bytes PoolGradientPrice::fetched() const {
  return bytes(positions(m_windows) + (takes_max() ? positions(m_halo) : 0));
}

Cycles PoolGradientPrice::exchanging() const {
  return m_prices.exchange({}) * inputs() + m_prices.streaming(fetched());
}

Cycles PoolGradientPrice::fetching() const {
  const Count rows = m_planes * (m_windows[0] + (takes_max() ? m_halo[0] : 0));
  return exchanging() + m_prices.copying({inputs(), rows, fetched()});
}

Cycles PoolGradientPrice::kernel() const {
  return m_prices.tile().supervisor_vertex(summing() + (takes_max() ? searching() : 0));
}

Count PoolGradientPrice::searching() const {
  using kernels::PoolFigures;
  const TilePrices& tile = m_prices.tile();
  const Count windows = ceil_div(positions(m_windows), tile.workers());
  const Count read = checked_product(bytes(windows).count(), m_layer.taps());
  return PoolFigures::entry + ceil_div(windows, m_windows[1]) * PoolFigures::per_row +
         windows * PoolFigures::per_vector_and_run(m_layer.function) +
         std::max(tile.loading(read) + tile.storing(windows * m_block * word_bytes),
                  tile.computing(read * kernels::PoolGradientFigures::steps_to_find));
}

Count PoolGradientPrice::summing() const {
  using Figures = kernels::PoolGradientFigures;
  using kernels::PoolFigures;
  const TilePrices& tile = m_prices.tile();
  const auto& [down, across] = m_layer.slides;
  const Count pixels = ceil_div(positions(m_pixels), tile.workers());
  const Count tap_runs = std::min(down.transposed().live_taps(), m_windows[0]) * across.taps;
  const Count reached =
      ceil_div(checked_product(pixels, m_layer.taps()), down.stride * across.stride);
  const Count visited = bytes(std::min(reached, pixels * m_windows[0] * m_windows[1])).count();
  const Count memory = tile.loading(visited * Figures::loads(m_layer.function)) +
                       tile.storing(visited + bytes(pixels).count());
  return PoolFigures::entry +
         ceil_div(pixels, m_pixels[1]) * (PoolFigures::per_row + tap_runs * PoolFigures::per_run) +
         std::max(memory, tile.computing(visited * Figures::steps(m_layer.function)));
}

}  // namespace tilesim::compiler::conv
