#include "models/compiler/planners/conv/expansion.hpp"

#include <algorithm>
#include <numeric>

#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/builder/router.hpp"
#include "models/compiler/planners/conv/cost.hpp"
#include "models/tensor/regroup.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler::conv {
namespace {

bool has_pads(const Layer& layer) {
  return std::ranges::any_of(layer.slides, [](const kernels::Slide& slide) {
    return slide.pad_before + slide.pad_after > 0;
  });
}

Layout image_as_windows(const Layer& layer, const Layout& image) {
  constexpr std::size_t rows_axis = 3;
  Layout view = reshaped(image, {layer.batch, layer.groups, layer.inputs, layer.slides[0].input,
                                 layer.slides[1].input});
  for (const std::size_t axis : {1, 0}) {
    const kernels::Slide& slide = layer.slides.at(axis);
    view = windowed(view, rows_axis + axis,
                    {slide.output, slide.taps, slide.stride, slide.dilation, -slide.pad_before});
  }
  return view;
}

/// The image dealt evenly over the tiles as [blocks][pixels][channels of a block]. A tile sends
/// each of its pixels many times, so the shares must be small.
Layout pixel_layout(const Layer& layer, Count block, TileSet tiles) {
  const Shape image = image_shape(layer);
  const Count together = layer.inputs % block == 0 ? block : layer.inputs;
  const Shape shape{image[1] / together, image[0], image[2], image[3], together};
  const SplitRule rule{std::lcm(together, elements_per_vector(layer.type)), tiles.size,
                       least_bytes_per_tile / size_of(layer.type)};
  const Layout pixels = dealt(row_major(shape), split_evenly(element_count(shape), rule), tiles);
  return reshaped(transposed(pixels, std::array<Count, 5>{1, 0, 4, 2, 3}), image);
}

}  // namespace

Shape image_shape(const Layer& layer) {
  return {layer.batch, layer.groups * layer.inputs, layer.slides[0].input, layer.slides[1].input};
}

Layer along_one_axis(Layer layer, std::size_t axis) {
  kernels::Slide& other = layer.slides.at(1 - axis);
  other = {other.input, other.input};
  return layer;
}

bool has_few_copies(const Layer& layer) {
  constexpr Count most_copies = 64;
  const auto copies = [](const kernels::Slide& slide) {
    return std::min(slide.taps, slide.output);
  };
  return copies(layer.slides[0]) * copies(layer.slides[1]) <= most_copies;
}

ArrivalPrice price_of_expanding(const Layer& layer, Bytes stored, Count block, Count tiles,
                                const dense::Prices& prices) {
  const ExchangePrices& exchange = prices.exchange_prices();
  const auto& [down, across] = layer.slides;
  const Count size = size_of(layer.type);
  // With one channel, the taps of a row are neighbours, but a window may start at any of them.
  const Count run = layer.inputs == 1 ? across.taps : layer.inputs;
  const Count alignment = layer.inputs == 1 ? std::gcd(across.taps, across.input) : layer.inputs;
  if (prices.model() == CostModel::Vendor) {
    return {exchange.fixed() + exchange.streaming(stored),
            exchange.copying_elements(stored.count() / size, layer.type,
                                      fills(layer.type, alignment, vector_word_bytes))};
  }
  const Count pixel = layer.batch * layer.groups * layer.inputs * size;
  const Count senders =
      std::min(tiles, ceil_div(pixel * down.input * across.input, least_bytes_per_tile));
  const Count expanded = checked_product(pixel * down.output * across.output, layer.taps());
  const bool keeps_rows_whole =
      layer.inputs % block == 0 && across.stride == 1 &&
      exchange.fabric().sends_runs_of(Bytes(across.output * block * size));
  return price_of({.received = stored,
                   .sent = Bytes(ceil_div(expanded, senders)),
                   .run_bytes = std::min(run, block) * size,
                   .alignment_bytes = alignment * size,
                   .is_direct = keeps_rows_whole,
                   .clears = has_pads(layer) || run * layer.taps() % block != 0},
                  prices);
}

InputRequirement Expansion::requirement(Count block, TileSet tiles) const {
  const SharedLayout pixels = share(pixel_layout(m_layer, block, tiles));
  return {.layout = pixels, .priced = true, .sufficient_axis = fastest_axis(*pixels)};
}

Tensor Expansion::lower(const Tensor& image, Builder& builder) const {
  Tensor expanded =
      builder.add_tensor(m_windows, image.type, builder.temporary_storage("expanded image"));
  clear_padding(builder, expanded, phase::expand, has_pads(m_layer));
  const Tensor windows{share(image_as_windows(m_layer, *image.layout)), image.type,
                       image.variables};
  Router router(builder);
  router.add_wave(copies_between(windows, expanded));
  std::move(router).emit(phase::expand, phase::expand);
  return expanded;
}

}  // namespace tilesim::compiler::conv
