// The unnamed numbers in this file are the coefficients of the formulas in docs/products.md.
#include "models/compiler/planners/dense/cost.hpp"

#include "models/compiler/builder/slices.hpp"

namespace tilesim::compiler::dense {
namespace {

/// The matrix kernel's cost at each level of its loops.
struct KernelTerms {
  Cycles entry;
  Cycles per_group;
  Cycles per_column;
  Cycles per_block;
  Count per_worker;  ///< In worker cycles.
};

KernelTerms terms_of(ElementType input, Count depth, Count rows, Count streaming,
                     const TilePrices& tile) {
  if (input == ElementType::Half) {
    // The cycles to fill and drain the pipeline, for one row, for two, and for more.
    const Count fill = std::array<Count, 3>{22, 27, 19}.at(std::min<Count>(rows, 3) - 1);
    return {.entry = Cycles(70),
            .per_group = Cycles(13 + 33 * depth),
            .per_column = Cycles(-6),
            .per_block = Cycles(19) + tile.local_sync(),
            .per_worker = fill + streaming};
  }
  if (input == ElementType::Float) {
    const Cycles clearing = tile.clocks(1 + streaming) + tile.local_sync();
    return {.entry = Cycles(46),
            .per_group = Cycles(13 + 15 * depth),
            .per_column = clearing,
            .per_block = Cycles(19) + tile.local_sync(),
            .per_worker = std::max<Count>(46, 22 + streaming)};
  }
  return {.entry = Cycles(46),
          .per_group = Cycles(21),
          .per_column = Cycles(39),
          .per_block = Cycles(102) + tile.local_sync(),
          .per_worker = 32 + streaming};
}

}  // namespace

partial_sums::Plan summing_of(const Product& product, const Choice& choice, bool is_first_round) {
  const bool accumulates = choice.serial_depth > 1;
  return {.fan_in = choice.parallel.depth,
          .grain = partial_sums::grain_for(choice.kernel.column_grain),
          .partials = product.partials,
          .output = accumulates ? product.partials : product.output,
          .updates = accumulates && !is_first_round,
          .options = product.options};
}

Prices::Prices(const Product& product, const Machine& machine, CostModel model,
               const Surroundings& surroundings)
    : m_product(product),
      m_model(model),
      m_surroundings(model == CostModel::Vendor ? Surroundings{} : surroundings),
      m_tile(machine.tile),
      m_exchange(machine),
      m_corrected(machine) {
  for (std::size_t operand = 0; operand < m_casts.size(); ++operand) {
    if (const std::optional<ElementType> stored = product.cast_from.at(operand)) {
      m_casts.at(operand).emplace(*stored, product.input, m_tile);
    }
  }
}

const pointwise::CastPrice* Prices::cast_of(std::size_t operand) const {
  const std::optional<pointwise::CastPrice>& cast = m_casts.at(operand);
  return cast ? &*cast : nullptr;
}

Split Prices::grains_on_a_tile(const Choice& choice) const {
  const Split all = grains_of(m_product, choice);
  const Split& parts = choice.parallel;
  const Count rows = std::min(ceil_div(all.rows, parts.rows) * choice.row_grain,
                              extents_of(m_product, choice.swapped).rows);
  return {ceil_div(all.groups, parts.groups), rows,
          ceil_div(all.depth, choice.serial_depth * parts.depth),
          ceil_div(all.columns, choice.serial_columns * parts.columns)};
}

Prices::Share Prices::share_of(const Choice& choice, const Split& own) const {
  const Split& parts = choice.parallel;
  const Count columns = own.columns * choice.kernel.column_grain;
  const Bytes per_row = bytes_of(m_product.input, own.groups * own.depth * choice.kernel.k_grain);
  const Count partials = own.groups * own.rows * columns;
  return {own,
          {per_row * own.rows, parts.columns, true, cast_of(choice.swapped ? 1 : 0)},
          {per_row * columns, parts.rows, parts.columns * parts.depth == 1,
           cast_of(choice.swapped ? 0 : 1)},
          partials,
          std::min(round_up(ceil_div(partials, parts.depth), choice.kernel.column_grain), partials),
          gathers_streamed_first(m_product, choice)};
}

Count Prices::row_cycles(const kernels::ProductKernel& kernel) const {
  return std::max({m_tile.multiplying(kernel.mode(), kernel.k_grain * kernel.column_grain),
                   m_tile.loading(kernel.k_grain * size_of(kernel.input)),
                   m_tile.storing(kernel.column_grain * size_of(kernel.partials))});
}

Cycles Prices::matrix_cycles(const kernels::ProductKernel& kernel, const Split& grains) const {
  const Count rows = ceil_div(grains.rows, m_tile.workers());
  const Count streaming = rows * row_cycles(kernel);
  const Cycles load(m_tile.loading(kernel.k_grain * kernel.column_grain * size_of(kernel.input) /
                                   kernel.weight_ports));
  const KernelTerms terms = terms_of(kernel.input, grains.depth, rows, streaming, m_tile);
  const Cycles block = terms.per_block + load + m_tile.clocks(terms.per_worker);
  const Cycles column = terms.per_column + block * grains.depth;
  return terms.entry + (terms.per_group + column * grains.columns) * grains.groups;
}

Cycles Prices::vector_cycles(const kernels::ProductKernel& kernel, const Share& share) const {
  const Split& grains = share.grains;
  const Count dots = m_tile.streaming(grains.depth * vector_word_bytes * kernel.column_grain);
  const Count rows = ceil_div(grains.rows, m_tile.workers());
  const Count halves =
      kernel.partials == ElementType::Half ? 45 + rows * (17 + dots) : 31 + rows * (8 + dots);
  const Count worker = kernel.input == ElementType::Float ? 51 + rows * (14 + dots) : halves;
  const Count clearing =
      m_tile.storing(ceil_div(bytes_of(kernel.partials, share.partials).count(), m_tile.workers()));
  const Cycles column = Cycles(4) + m_tile.clocks(worker) + m_tile.local_sync();
  return Cycles(180) + (Cycles(38) + column * grains.columns) * grains.groups +
         m_tile.clocks(clearing);
}

Cycles Prices::multiply(const Choice& choice, const Share& share) const {
  return m_tile.launch() + (choice.kernel.unit == kernels::ProductUnit::Matrix
                                ? matrix_cycles(choice.kernel, share.grains)
                                : vector_cycles(choice.kernel, share));
}

Cycles Prices::casting(const Gathering& first, const Gathering& second) const {
  Cycles cycles;
  for (const Gathering* operand : {&first, &second}) {
    if (operand->cast != nullptr) {
      cycles += operand->cast->cycles(operand->own_part(), m_tile);
    }
  }
  return cycles;
}

/// The bytes that pass through a tile's port while it gathers two operands.
Bytes Prices::on_wire(const Gathering& first, const Gathering& second) const {
  const bool is_vendor = m_model == CostModel::Vendor;
  Count bytes = 0;
  for (const Gathering* operand : {&first, &second}) {
    if (operand->users == 1) {
      continue;
    }
    const Count slice = operand->slice.count();
    const bool is_paired =
        operand->are_neighbours && operand->users % 2 == 0 && (operand == &first || !is_vendor);
    const Count speed = is_paired ? m_exchange.fabric().neighbour_speedup() : 1;
    // Multicasts that share a receiver take turns, so the corrected model allows for the whole
    // slice. Only two users can send their halves at the same time.
    bytes = checked_sum(bytes, is_vendor ? (slice - slice / operand->users) / speed
                                         : slice / (operand->users == 2 ? 2 : speed));
  }
  return Bytes(bytes);
}

Cycles Prices::gathering(const Gathering& first, const Gathering& second) const {
  const Bytes bytes = on_wire(first, second);
  if (bytes == Bytes(0)) {
    return {};
  }
  CorrectedPrices::Copies own_parts;
  for (const Gathering* operand : {&first, &second}) {
    const bool is_copied =
        operand->users > 1 && operand->slice > Bytes(0) && operand->cast == nullptr;
    if (is_copied && m_model == CostModel::Corrected) {
      own_parts = {own_parts.descriptors + 1, own_parts.runs + 1,
                   own_parts.aligned + operand->own_part()};
    }
  }
  return m_exchange.fixed() + m_exchange.streaming(bytes) + m_corrected.copying(own_parts);
}

partial_sums::Price Prices::summing(const Choice& choice, const Share& share) const {
  return price_of(summing_of(m_product, choice, false), share.partials, m_tile, m_exchange,
                  m_model);
}

Cycles Prices::last_cast(const Choice& choice, const Share& share) const {
  if (choice.serial_depth == 1) {
    return {};
  }
  const partial_sums::Plan cast{.partials = m_product.partials, .output = m_product.output};
  return price_of(cast, share.sums, m_tile, m_exchange, m_model).compute;
}

/// The copies that a serial round adds: its slices of the operands in, and its sums out.
Cycles Prices::serial_copies(const Choice& choice, const Share& share) const {
  if (choice.rounds() == 1) {
    return {};
  }
  const Bytes held = share.held.stored_part();
  if (m_model == CostModel::Vendor) {
    const Bytes sums = bytes_of(m_product.partials, share.sums);
    return m_tile.copy_call() * 2 + m_tile.shared(m_tile.copying((held + sums).count()));
  }
  if (choice.serial_depth > 1) {
    return m_corrected.copying({2, 2, held + share.streamed.stored_part()});
  }
  return m_corrected.copying({1, 1, held}) +
         m_corrected.copying({1, 1, bytes_of(m_product.output, share.sums)});
}

/// The exchange that PopLibs's model allows for slicing the operands of a round. The corrected
/// model leaves it out, since the slices are on their tiles already.
Cycles Prices::serial_sync(const Choice& choice) const {
  return choice.rounds() > 1 && m_model == CostModel::Vendor ? m_exchange.fixed() : Cycles(0);
}

Cycles Prices::reading_result(Count elements, bool swapped) const {
  if (!m_surroundings.is_read) {
    return {};
  }
  const Bytes bytes = bytes_of(m_product.output, elements);
  const Count percent =
      swapped ? m_surroundings.percent_transposed_if_m : m_surroundings.percent_transposed_if_n;
  const Count pass = m_tile.loading(bytes.count()) + m_tile.storing(bytes.count());
  const Cycles transposing = m_exchange.copying_in_pieces(bytes, vector_word_bytes) * 2;
  return m_tile.shared(pass * m_surroundings.passes) + m_exchange.streaming(bytes) +
         Cycles(scaled(transposing.count(), percent, 100));
}

Bytes Prices::stored_bytes_of_a(const Choice& choice) const {
  const Share share = share_of(choice);
  const Gathering& a = choice.swapped ? share.held : share.streamed;
  // A small slice is stored on only a few of its users.
  const Bytes least = std::min(a.slice, Bytes(least_bytes_per_tile));
  return std::max(a.stored_part(), least) *
         (choice.swapped ? choice.rounds() : choice.serial_depth);
}

Bytes Prices::widened_weights(std::size_t operand, const Gathering& slice) const {
  const bool is_computed =
      operand == 0 ? m_surroundings.is_a_computed : m_surroundings.is_b_computed;
  const bool is_narrow = slice.stored_part() < slice.own_part();
  return slice.users == 1 && is_narrow && !is_computed ? slice.slice : Bytes(0);
}

Bytes Prices::widened_weights(const Choice& choice) const {
  const Share share = share_of(choice);
  return widened_weights(0, choice.swapped ? share.held : share.streamed) +
         widened_weights(1, choice.swapped ? share.streamed : share.held);
}

Cycles Prices::moving_operand(std::size_t operand, Bytes stored) const {
  const bool is_computed =
      operand == 0 ? m_surroundings.is_a_computed : m_surroundings.is_b_computed;
  const Count percent = (is_computed ? 100 : 0) + m_surroundings.percent_moved.at(operand);
  if (percent == 0) {
    return {};
  }
  const Cycles once = m_exchange.streaming(stored) + m_tile.shared(m_tile.copying(stored.count()));
  return Cycles(scaled(once.count(), percent, 100));
}

Cycles Prices::cost_to_neighbours(const Choice& choice, const Share& share) const {
  const std::size_t streamed = choice.swapped ? 1 : 0;
  return moving_operand(streamed, share.streamed.stored_part() * choice.serial_depth) +
         moving_operand(1 - streamed, share.held.stored_part() * choice.rounds()) +
         reading_result(share.sums * choice.serial_columns, choice.swapped);
}

std::optional<Cycles> Prices::cycles_within(const Choice& choice, const Split& grains,
                                            Cycles limit) const {
  const Share share = share_of(choice, grains);
  const auto fetch = [&](const Gathering& first, const Gathering& second) {
    return casting(first, second) + gathering(first, second);
  };
  // The largest terms come first, since they alone rule out most choices.
  Cycles cycles =
      (fetch(share.streamed_in_round(), share.held) + multiply(choice, share)) * choice.rounds();
  if (cycles <= limit) {
    cycles += cost_to_neighbours(choice, share);
  }
  if (cycles <= limit) {
    const Cycles rest_of_round =
        summing(choice, share).total() + serial_copies(choice, share) + serial_sync(choice);
    cycles += fetch(share.streamed_first(), {}) + rest_of_round * choice.rounds() +
              last_cast(choice, share);
  }
  return cycles <= limit ? std::optional(cycles) : std::nullopt;
}

Cycles Prices::cycles(const Choice& choice) const {
  return cycles_within(choice, grains_on_a_tile(choice), Cycles(INT64_MAX)).value();
}

Bytes Prices::temp_bytes(const Choice& choice) const {
  const Share share = share_of(choice);
  const Bytes partials = bytes_of(m_product.partials, share.partials);
  const Count depth = choice.parallel.depth;
  const Bytes accumulator(choice.serial_depth > 1 ? ceil_div(partials.count(), depth) : 0);
  Bytes own_slices;
  if (choice.rounds() > 1 && m_model == CostModel::Corrected) {
    own_slices = share.held.is_copied() ? share.held.stored_part() : Bytes(0);
    own_slices += choice.serial_depth > 1 && share.streamed.is_copied()
                      ? share.streamed.stored_part()
                      : Bytes(0);
  }
  return std::max(share.streamed.slice + share.held.slice + partials,
                  share.streamed_first().slice + partials * (depth > 1 ? 2 : 1)) +
         accumulator + own_slices;
}

Bytes Prices::footprint(const Choice& choice, Count tiles) const {
  if (m_surroundings.is_b_computed) {
    return temp_bytes(choice);
  }
  const Share share = share_of(choice);
  const Bytes part_of_b = (choice.swapped ? share.streamed : share.held).stored_part();
  const Count stored = round_up(part_of_b.count(), least_bytes_per_tile) *
                       (choice.swapped ? choice.serial_depth : choice.rounds());
  const ElementType type = m_product.cast_from[1].value_or(m_product.input);
  const Count even = bytes_of(type, m_product.groups * m_product.k * m_product.n).count() / tiles;
  return temp_bytes(choice) + Bytes(std::max<Count>(stored - even, 0)) * m_surroundings.ops;
}

Count Prices::row_grain(bool swapped) const {
  return m_surroundings.feeds_softmax && !swapped ? lanes_of(ElementType::Half) : 1;
}

Cycles Prices::least_cycles(const kernels::ProductKernel& kernel, const Split& grains) const {
  if (kernel.unit == kernels::ProductUnit::Matrix) {
    return matrix_cycles(kernel, grains);
  }
  const Count rows =
      checked_product(checked_product(grains.groups * grains.rows, grains.columns), grains.depth);
  return m_tile.shared(
      m_tile.streaming(checked_product(rows, vector_word_bytes * kernel.column_grain)));
}

void Prices::add_fetch(Breakdown& cycles, const Gathering& first, const Gathering& second) const {
  if (const Cycles casts = casting(first, second); casts > Cycles(0)) {
    cycles.add(input_cast_phase, Activity::Kernels, casts);
  }
  if (const Cycles exchange = gathering(first, second); exchange > Cycles(0)) {
    m_exchange.add(cycles, phase::exchange, exchange, 1);
  }
}

Estimate Prices::estimate(const Choice& choice) const {
  const Share share = share_of(choice);
  Breakdown round;
  add_fetch(round, share.streamed_in_round(), share.held);
  round.add(phase::multiply, Activity::Kernels, multiply(choice, share));
  summing(choice, share).add_to(round, m_exchange);
  if (const Cycles sync = serial_sync(choice); sync > Cycles(0)) {
    m_exchange.add(round, phase::serial, sync, 1);
  }
  if (choice.rounds() > 1) {
    round.add(phase::serial, Activity::Rearranging, serial_copies(choice, share));
  }
  Estimate estimate{{}, temp_bytes(choice)};
  add_fetch(estimate.cycles, share.streamed_first(), {});
  estimate.cycles.add(round, choice.rounds());
  if (const Cycles cast = last_cast(choice, share); cast > Cycles(0)) {
    estimate.cycles.add(partial_sums::cast_phase, Activity::Kernels, cast);
  }
  return estimate;
}

}  // namespace tilesim::compiler::dense
