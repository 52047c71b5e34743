#include "models/compiler/planners/conv/cost.hpp"

#include <algorithm>

#include "models/compiler/builder/slices.hpp"
#include "models/compiler/planners/conv/expansion.hpp"
#include "models/compiler/planners/conv/kernel_price.hpp"

namespace tilesim::compiler::conv {
namespace {

/// The number of inputs along one axis that `outputs` consecutive outputs read, ignoring pads.
Count span_of(const kernels::Slide& slide, Count outputs) {
  const Count places = slide.place_of(outputs - 1, slide.taps - 1) + slide.pad_before + 1;
  return std::min(ceil_div(places, slide.spread), slide.input);
}

/// A few parts of an axis that represent them all: the two at each end. Every other part is like
/// one of those.
std::vector<Interval> representative_parts(const kernels::Slide& slide, Count parts) {
  std::vector<Interval> chosen;
  for (Count part = 0; part < std::min<Count>(parts, 2); ++part) {
    chosen.push_back(part_of({0, slide.output}, 1, parts, part));
  }
  for (Count part = std::max<Count>(parts - 2, 2); part < parts; ++part) {
    chosen.push_back(part_of({0, slide.output}, 1, parts, part));
  }
  return chosen;
}

}  // namespace

partial_sums::Plan summing_of(const Layer& layer, const Choice& choice, bool is_first_round) {
  const kernels::WindowKernel& kernel = choice.kernel;
  const bool accumulates = choice.serial_inputs > 1;
  return {.fan_in = choice.parts.inputs,
          .grain = partial_sums::grain_for(kernel.output_grain * kernel.group_grain),
          .partials = kernel.product.partials,
          .output = accumulates ? kernel.product.partials : layer.result_type(),
          .updates = accumulates && !is_first_round,
          .options = layer.options};
}

Price::Price(const Layer& layer, const Choice& choice, const dense::Prices& products, Count tiles)
    : m_layer(layer),
      m_choice(choice),
      m_products(products),
      m_tiles(tiles),
      m_round(round_of(layer, choice)) {
  const kernels::WindowKernel& kernel = choice.kernel;
  const Split& parts = choice.parts;
  const Split all = grains_of(m_round, kernel);
  m_own = {ceil_div(all.batch, parts.batch),   ceil_div(all.groups, parts.groups),
           ceil_div(all.inputs, parts.inputs), ceil_div(all.outputs, parts.outputs),
           ceil_div(all.rows, parts.rows),     ceil_div(all.columns, parts.columns)};
  const Count groups = m_own.groups * kernel.group_grain;
  const Count outputs = m_own.outputs * kernel.output_grain;
  const Bytes pixel = bytes_of(layer.type, groups * m_own.inputs * kernel.input_grain);
  m_image = pixel * m_own.batch * span_of(m_round.slides[0], m_own.rows) *
            span_of(m_round.slides[1], m_own.columns);
  m_weights = pixel * outputs * (layer.has_weights() ? m_round.taps() : 0);
  m_partials = groups * outputs * m_own.batch * m_own.rows * m_own.columns;
}

dense::Prices::Gathering Price::image_slice() const {
  return {m_image, m_choice.parts.outputs, true, m_products.cast_of(0)};
}

dense::Prices::Gathering Price::weights_slice() const {
  return {m_weights, m_choice.positions(), false, m_products.cast_of(1)};
}

/// Whether a computed image is likely to arrive in whole rows of the bricks, which the exchange can
/// carry without packing. The producer's layout is not known, so this assumes that it stores the
/// usual number of channels together: the matrix kernel's grain of outputs.
bool Price::keeps_rows_whole() const {
  const kernels::WindowKernel& kernel = m_choice.kernel;
  const kernels::ProductKernel& product = kernel.product;
  const Count usual_grain = product.k_grain * size_of(product.input) / size_of(product.partials);
  const Count row = kernel.input_grain * span_of(m_round.slides[1], m_own.columns);
  return kernel.is_matrix() && kernel.input_grain == usual_grain &&
         m_products.exchange_prices().fabric().sends_runs_of(bytes_of(m_layer.type, row));
}

/// Whether the layout pass is likely to skip the halo exchange, and send the image straight to all
/// its readers.
bool Price::is_sent_straight() const {
  if (m_products.model() == CostModel::Vendor || !may_gather_straight(m_round, m_choice) ||
      !are_few_users(m_choice.parts.outputs) || m_products.cast_of(0) != nullptr) {
    return false;
  }
  if (m_products.surroundings().is_a_computed) {
    return keeps_rows_whole();
  }
  const Count row = m_choice.kernel.input_grain * m_choice.kernel.group_grain *
                    ceil_div(m_round.slides[1].input, m_choice.parts.columns);
  return m_choice.parts.columns == 1 ||
         m_products.exchange_prices().fabric().sends_runs_of(bytes_of(m_layer.type, row));
}

/// The price of adding halos to an image that was laid out for this plan. It is copied row by row,
/// and only its halos must travel.
CopyPrice Price::halos_of_stored_image() const {
  const CorrectedPrices& prices = m_products.corrected_prices();
  const Bytes bytes = own_image() * m_choice.serial_inputs;
  const Count down = span_of(m_round.slides[0], m_own.rows);
  const Count across = span_of(m_round.slides[1], m_own.columns);
  const auto without_halo = [](const kernels::Slide& slide, Count outputs) {
    return ceil_div(outputs * slide.stride, slide.spread);
  };
  const Count inner = std::min(without_halo(m_round.slides[0], m_own.rows), down) *
                      std::min(without_halo(m_round.slides[1], m_own.columns), across);
  const Bytes halos(bytes.count() - scaled(bytes.count(), inner, down * across));
  const Count rows = std::max<Count>(m_own.groups * m_own.inputs * m_own.batch * down, 1);
  // If several tiles share a slice, adding halos shifts each tile's share, so most of it moves.
  CopyPrice price{prices.exchange(prices.streaming(m_choice.parts.outputs > 1 ? bytes : halos)),
                  prices.copying({1, rows, bytes})};
  if (m_choice.parts.columns > 1) {
    // The halos at the sides are a few pixels wide, so they are packed and unpacked.
    price.copying += prices.copying({2, 2 * rows, halos}) * 2;
  }
  return price;
}

ExpandedShare Price::expanded_share(std::size_t axis) const {
  const Count block = m_choice.kernel.input_grain;
  // A small slice is stored on only a few of the tiles that use it.
  const Bytes stored = std::max(own_image(), std::min(m_image, Bytes(least_bytes_per_tile)));
  ExpandedShare share{stored * m_choice.serial_inputs,
                      block,
                      {m_own.batch * span_of(m_round.slides[0], m_own.rows),
                       span_of(m_round.slides[1], m_own.columns)}};
  const Count channels = m_own.inputs * block * m_choice.serial_inputs;
  share.taps.at(axis) =
      std::min(ceil_div(channels, m_layer.inputs) + 1, m_layer.slides.at(axis).taps);
  return share;
}

CopyPrice Price::image_copy() const {
  const ExchangePrices& exchange = m_products.exchange_prices();
  const Bytes bytes = own_image() * m_choice.serial_inputs;
  if (const std::optional<std::size_t> axis = m_choice.form.expanded_axis) {
    return price_of_expanding(along_one_axis(m_layer, *axis), expanded_share(*axis), m_tiles,
                              m_products);
  }
  if (m_products.model() == CostModel::Vendor) {
    return {exchange.fixed() + exchange.streaming(bytes),
            exchange.rearranging_call() + m_products.tile_prices().shared(bytes.count() / 2)};
  }
  if (is_sent_straight()) {
    // Only the halos at the sides are too narrow to be sent without packing.
    return {.copying =
                m_choice.parts.columns > 1 ? m_products.tile_prices().copy_call() : Cycles(0)};
  }
  const bool is_split = m_choice.parts.rows * m_choice.parts.columns > 1;
  if (!is_split && !m_products.surroundings().is_a_computed) {
    return {};  // With no halos, the image is created as the kernel reads it.
  }
  return general_image_copy();
}

/// The corrected price of copying the image into bricks with halos, in the general case.
CopyPrice Price::general_image_copy() const {
  const kernels::WindowKernel& kernel = m_choice.kernel;
  const Bytes bytes = own_image() * m_choice.serial_inputs;
  const Count grain = kernel.input_grain * kernel.group_grain;
  const Count grain_bytes = grain * size_of(m_layer.type);
  const ImageCopy whole{.received = bytes,
                        .sent = bytes,
                        .run_bytes = grain_bytes,
                        .alignment_bytes = grain_bytes,
                        .is_direct = keeps_rows_whole()};
  CopyPrice price = m_products.surroundings().is_a_computed ? price_of(whole, m_products)
                                                            : halos_of_stored_image();
  if (!pads_channels(m_round, kernel)) {
    return price;
  }

  // The tiles that hold the last channels are the slowest, since those do not fill a grain.
  const Count channels = kernel.is_matrix() ? m_round.inputs : m_round.groups;
  const Count last_run = channels % grain * size_of(m_layer.type);
  const Count last_block = std::min(m_image.count() / (m_own.groups * m_own.inputs), bytes.count());
  const Bytes unpadded(scaled(last_block, last_run, grain_bytes));
  const ImageCopy last{.received = unpadded,
                       .sent = unpadded,
                       .run_bytes = last_run,
                       .alignment_bytes = last_run,
                       .clears = true};
  price.copying = std::max(price.copying, price_of(last, m_products).copying);
  return price;
}

Cycles Price::fetch() const {
  const Cycles gathering = m_products.gathering(image_slice(), weights_slice());
  // An image that is sent straight comes from tiles other than its readers. Those multicasts wait
  // for each other, which adds about the time of one tile's share.
  return is_sent_straight() ? gathering + m_products.exchange_prices().streaming(own_image())
                            : gathering;
}

/// The kernel's cycles on the slowest brick. That need not be the largest, since in a smaller brick
/// a worker's share may break into more runs.
Cycles Price::kernel_without_pads() const {
  const Count least_rows = m_round.slides[0].output / m_choice.parts.rows;
  const Count least_columns = m_round.slides[1].output / m_choice.parts.columns;
  Cycles slowest;
  Split brick = m_own;
  for (brick.rows = least_rows; brick.rows <= m_own.rows; ++brick.rows) {
    for (brick.columns = least_columns; brick.columns <= m_own.columns; ++brick.columns) {
      slowest = std::max(slowest, kernel_price(m_round, m_choice.kernel, brick, m_products));
    }
  }
  return slowest;
}

/// The kernel's cycles on the slowest brick, with pads. They take positions away from some taps,
/// but may also break a worker's share into more runs.
Cycles Price::kernel() const {
  if (m_products.model() == CostModel::Vendor) {
    return kernel_without_pads();
  }
  Cycles slowest;
  Split brick = m_own;
  for (const Interval rows : representative_parts(m_round.slides[0], m_choice.parts.rows)) {
    for (const Interval columns : representative_parts(m_round.slides[1], m_choice.parts.columns)) {
      brick.rows = rows.size();
      brick.columns = columns.size();
      slowest = std::max(slowest, kernel_price(m_round, m_choice.kernel, brick, m_products,
                                               BrickOutputs{rows, columns}));
    }
  }
  return slowest;
}

partial_sums::Price Price::summing() const {
  return price_of(summing_of(m_round, m_choice, false), m_partials, m_products.tile_prices(),
                  m_products.exchange_prices(), m_products.model());
}

Cycles Price::last_cast() const {
  if (m_choice.serial_inputs == 1) {
    return {};
  }
  const partial_sums::Plan cast{.partials = m_choice.kernel.product.partials,
                                .output = m_layer.result_type()};
  return price_of(cast, ceil_div(m_partials, m_choice.parts.inputs), m_products.tile_prices(),
                  m_products.exchange_prices(), m_products.model())
      .compute;
}

Cycles Price::cycles() const {
  return cycles_with(kernel());
}

Cycles Price::cycles_without_pads() const {
  return cycles_with(kernel_without_pads());
}

Cycles Price::cycles_with(Cycles kernel_cycles) const {
  const Count sums = ceil_div(m_partials, m_choice.parts.inputs) * m_choice.serial_outputs;
  return image_copy().total() +
         (casts() + fetch() + kernel_cycles + summing().total()) * m_choice.rounds() + last_cast() +
         m_products.moving_operand(1, weights_slice().stored_part() * m_choice.rounds()) +
         m_products.reading_result(sums, false);
}

Cycles Price::least_cycles() const {
  const Cycles least_kernel = least_kernel_price(
      m_round, m_choice.kernel, m_own, m_own.batch * m_own.rows * m_own.columns, m_products);
  return (fetch() + least_kernel + summing().total()) * m_choice.rounds();
}

Bytes Price::temp_bytes() const {
  const Split& parts = m_choice.parts;
  const Bytes halos = own_image() * m_choice.serial_inputs;
  const Bytes result = bytes_of(m_choice.kernel.product.partials, m_partials);
  const Bytes gathered = image_slice().is_copied() ? m_image : Bytes(0);
  const Bytes accumulator(m_choice.serial_inputs > 1 ? ceil_div(result.count(), parts.inputs) : 0);
  const Bytes summing = result * (parts.inputs > 1 ? 2 : 1);
  // The peak comes while the halos are added, while the kernel runs, or while partials are summed.
  return std::max({halos * 2, halos + gathered + m_weights + result + accumulator,
                   summing + accumulator + (m_choice.rounds() > 1 ? halos : Bytes(0))});
}

Estimate Price::estimate() const {
  const ExchangePrices& exchange = m_products.exchange_prices();
  Breakdown round;
  if (m_products.product().casts() > 0) {
    round.add(input_cast_phase, Activity::Kernels, casts());
  }
  if (const Cycles cycles = fetch(); cycles > Cycles(0)) {
    exchange.add(round, phase::exchange, cycles, 1);
  }
  round.add(m_layer.has_weights() ? phase::multiply : phase::pool, Activity::Kernels, kernel());
  summing().add_to(round, exchange);

  Estimate estimate{{}, temp_bytes()};
  image_copy().add_to(estimate.cycles, m_choice.form.expanded_axis ? phase::expand : phase::halo,
                      exchange);
  estimate.cycles.mention(phase::exchange);
  estimate.cycles.add(round, m_choice.rounds());
  if (const Cycles cast = last_cast(); cast > Cycles(0)) {
    estimate.cycles.add(partial_sums::cast_phase, Activity::Kernels, cast);
  }
  return estimate;
}

}  // namespace tilesim::compiler::conv
