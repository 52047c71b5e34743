#include "models/compiler/planners/conv/expansion.hpp"

#include <algorithm>
#include <numeric>

#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/builder/repeated_copy.hpp"
#include "models/compiler/planners/conv/cost.hpp"
#include "models/tensor/regroup.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler::conv {
namespace {

bool has_pads(const Layer& layer) {
  return std::ranges::any_of(layer.slides, [](const kernels::Slide& slide) {
    return slide.pad_before > 0 || slide.pad_after > 0;
  });
}

/// The image as [batch, groups, channels, rows, taps down, columns, taps across], less the axes of
/// size 1.
Layout image_as_windows(const Layer& layer, const Layout& image) {
  Shape shape = squeezed({layer.batch, layer.groups, layer.inputs});
  const std::size_t rows_axis = shape.size();
  shape.insert(shape.end(), {layer.slides[0].input, layer.slides[1].input});
  Layout view = reshaped(image, shape);
  for (const std::size_t axis : {1, 0}) {
    const kernels::Slide& slide = layer.slides.at(axis);
    view = windowed(view, rows_axis + axis,
                    {slide.output, slide.taps, slide.stride, slide.dilation, -slide.pad_before});
    if (slide.is_flipped && slide.taps > 1) {
      std::vector<Count> backwards(slide.taps);
      std::iota(backwards.rbegin(), backwards.rend(), 0);
      view = picked(view, rows_axis + axis + 1, backwards);
    }
  }
  shape = squeezed(view.shape);
  return reshaped(std::move(view), shape);
}

/// The number of channels that lie together in the image before it is expanded.
Count stored_channels(const Layer& layer, Count block) {
  return layer.inputs % block == 0 ? block : layer.inputs;
}

SplitRule storage_rule(const Layer& layer, Count block, Count tiles) {
  return {std::lcm(stored_channels(layer, block), elements_per_vector(layer.type)), tiles,
          least_bytes_per_tile / size_of(layer.type)};
}

/// The layout of the image before it is expanded: [blocks][pixels][channels of a block], dealt
/// evenly over the tiles. A tile sends each of its pixels many times, so the shares must be small.
Layout pixel_layout(const Layer& layer, Count block, TileSet tiles) {
  const Shape image = image_shape(layer);
  const Count together = stored_channels(layer, block);
  const Shape shape{image[1] / together, image[0], image[2], image[3], together};
  const Layout pixels =
      dealt(row_major(shape),
            split_evenly(element_count(shape), storage_rule(layer, block, tiles.size)), tiles);
  return reshaped(transposed(pixels, std::array<Count, 5>{1, 0, 4, 2, 3}), image);
}

/// The elements that the fullest tile has in that layout.
Count stored_share(const Layer& layer, Count block, Count tiles) {
  const SplitRule rule = storage_rule(layer, block, tiles);
  const Count elements = element_count(image_shape(layer));
  return std::min(round_up(std::max(ceil_div(elements, tiles), rule.least_size), rule.grain),
                  elements);
}

/// The bytes that the busiest of those tiles sends.
Bytes most_sent(const Layer& layer, Count block, Count tiles) {
  const auto& [down, across] = layer.slides;
  const Count share = stored_share(layer, block, tiles);
  const Count widened = scaled(share, across.output * across.taps, across.input);
  // With a stride, some rows are in more windows than others, and a small share may consist only of
  // such rows.
  const bool is_small = share < stored_channels(layer, block) * across.input * down.stride;
  return bytes_of(layer.type,
                  is_small ? widened * std::min(ceil_div(down.taps, down.stride), down.output)
                           : scaled(widened, down.output * down.taps, down.input));
}

/// The mean length of the pieces of a line that is cut at every multiple of `a` and of `b`.
Count mean_overlap(Count a, Count b) {
  return a * b / (a + b - std::gcd(a, b));
}

/// Whether a pixel's channels end inside a vector word, so that every copy of them is misaligned.
bool has_misaligned_pixels(const Layer& layer) {
  return !fills(layer.type, layer.inputs, vector_word_bytes);
}

/// The bytes that a tile receives if it fetches the whole buffer of every tile that stores a pixel
/// of its windows.
Bytes fetched_whole(const Layer& layer, const ExpandedShare& share, Count tiles) {
  const auto reach = [&](std::size_t axis) {
    const kernels::Slide& slide = layer.slides.at(axis);
    return (share.outputs.at(axis) - 1) * slide.stride +
           (share.taps.at(axis) - 1) * slide.dilation + 1;
  };
  const Count buffer = stored_share(layer, share.block, tiles);
  const Count row =
      std::min(reach(1) * layer.inputs + buffer, layer.slides[1].input * layer.inputs);
  return bytes_of(layer.type, std::min(reach(0) * row + buffer, element_count(image_shape(layer))));
}

}  // namespace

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

CopyPrice price_of_expanding(const Layer& layer, const ExpandedShare& share, Count tiles,
                             const dense::Prices& prices) {
  const Bytes stored = share.stored;
  const Count block = share.block;
  const ExchangePrices& exchange = prices.exchange_prices();
  const kernels::Slide& across = layer.slides[1];
  const Count size = size_of(layer.type);
  // With one channel, the taps of a row are contiguous, but a window may start at any element.
  const Count run = layer.inputs == 1 ? across.taps : layer.inputs;
  const Count alignment = layer.inputs == 1 ? std::gcd(across.taps, across.input) : layer.inputs;
  if (prices.model() == CostModel::Vendor) {
    return {exchange.fixed() + exchange.streaming(stored),
            exchange.copying_elements(stored.count() / size, layer.type,
                                      fills(layer.type, alignment, vector_word_bytes))};
  }
  const Count pixels_of_a_sender =
      ceil_div(stored_share(layer, block, tiles), stored_channels(layer, block));
  const Count positions =
      share.outputs[1] < across.output ? share.outputs[1] : share.outputs[0] * share.outputs[1];
  const bool keeps_rows_whole =
      layer.inputs % block == 0 && across.stride == 1 &&
      exchange.fabric().sends_runs_of(Bytes(across.output * block * size));
  ImageCopy copy{
      .received = stored,
      .sent = most_sent(layer, block, tiles),
      .run_bytes = mean_overlap(run, block) * size,
      .alignment_bytes = alignment * size,
      .is_direct = keeps_rows_whole,
      .clears = has_pads(layer) || run * layer.taps() % block != 0,
      .runs_per_piece = mean_overlap(ceil_div(pixels_of_a_sender, across.stride), positions)};
  if (const Bytes whole = fetched_whole(layer, share, tiles);
      has_misaligned_pixels(layer) && whole <= stored * 2 + most_excess_fetched) {
    copy.fetched_whole = whole;
  }
  return price_of(copy, prices);
}

InputRequirement Expansion::requirement(Count block, TileSet tiles) const {
  const SharedLayout pixels = share(pixel_layout(m_layer, block, tiles));
  return {.layout = pixels,
          .priced = true,
          .sufficient_axis = fastest_axis(*pixels),
          .is_cast_by_plan = true};
}

Tensor Expansion::lower(const Tensor& image, Builder& builder) const {
  Tensor expanded =
      builder.add_tensor(m_windows, image.type, builder.temporary_storage("expanded image"));
  clear_padding(builder, expanded, phase::expand, has_pads(m_layer));
  const Tensor windows{share(image_as_windows(m_layer, *image.layout)), image.type,
                       image.variables};
  if (has_misaligned_pixels(m_layer)) {
    copy_repeated(builder, windows, expanded, phase::expand);
    return expanded;
  }
  copy_directly(builder, windows, expanded, phase::expand);
  return expanded;
}

Layer without_gaps(Layer layer) {
  if (layer.taps() == 1 && layer.spread() > 1) {
    for (kernels::Slide& slide : layer.slides) {
      slide = {slide.input, slide.input};
    }
  }
  return layer;
}

Spreading::Spreading(const Layer& layer, Count block, TileSet tiles)
    : m_forward(layer.transposed()), m_result(share(pixel_layout(m_forward, block, tiles))) {}

Tensor Spreading::lower(const Tensor& packed, StorageId storage, Builder& builder) const {
  Tensor image = builder.add_tensor(m_result, packed.type, storage);
  clear_padding(builder, image, phase::spread, true);
  const SharedLayout read =
      share(reshaped(image_as_windows(m_forward, *m_result), packed.layout->shape));
  copy_directly(builder, packed, {read, image.type, image.variables}, phase::spread);
  return image;
}

CopyPrice price_of_spreading(const Layer& layer, Count block, Count tiles,
                             const dense::Prices& prices) {
  const Layer forward = layer.transposed();
  const TilePrices& tile = prices.tile_prices();
  const Bytes whole = bytes_of(layer.result_type(), stored_share(forward, block, tiles));
  const Bytes moved(ceil_div(whole.count(), layer.spread()));
  const Count run = stored_channels(forward, block) * size_of(layer.result_type());
  CopyPrice price = price_of({moved, moved, run, run}, prices);
  price.copying += tile.copy_call() + tile.shared(tile.storing(whole.count()));
  return price;
}

}  // namespace tilesim::compiler::conv
