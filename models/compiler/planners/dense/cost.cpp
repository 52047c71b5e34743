// The unnamed numbers in this file are the coefficients of the formulas in docs/products.md.
#include "models/compiler/planners/dense/cost.hpp"

namespace tilesim::compiler::dense {
namespace {

/// The least whole number whose `degree`th power reaches `value`.
Count root_up(Count value, Count degree) {
  const auto power = [&](Count base) {
    return base * (degree > 1 ? base : 1) * (degree > 2 ? base : 1);
  };
  Count root = degree == 1 ? value : 1;
  while (power(root) < value) {
    ++root;
  }
  return root;
}

Count stage_count(Count depth) {
  constexpr Count two_stages_from = 16;
  constexpr Count three_stages_from = 125;
  if (depth < two_stages_from) {
    return depth > 1 ? 1 : 0;
  }
  return depth < three_stages_from ? 2 : 3;
}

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

Prices::Share Prices::share_of(const Choice& choice) const {
  const Split all = grains_of(m_product, choice);
  const Split& parts = choice.parallel;
  const Split own{ceil_div(all.groups, parts.groups), ceil_div(all.rows, parts.rows),
                  ceil_div(all.depth, choice.serial_depth * parts.depth),
                  ceil_div(all.columns, choice.serial_columns * parts.columns)};
  const Count columns = own.columns * choice.kernel.column_grain;
  const Bytes per_row = bytes_of(m_product.input, own.groups * own.depth * choice.kernel.k_grain);
  return {own, per_row * own.rows, per_row * columns, own.groups * own.rows * columns};
}

/// Worker cycles for one row against one block of weights.
Count Prices::row_cycles(const kernels::ProductKernel& kernel) const {
  return std::max({m_tile.multiplying(kernel.mode(), kernel.k_grain * kernel.column_grain),
                   m_tile.loading(kernel.k_grain * size_of(kernel.input)),
                   m_tile.storing(kernel.column_grain * size_of(kernel.partials))});
}

Cycles Prices::matrix_cycles(const kernels::ProductKernel& kernel, const Split& grains) const {
  const Count rows = ceil_div(grains.rows, m_tile.workers());
  const Count streaming = rows * row_cycles(kernel);
  const Cycles load(m_tile.loading(kernel.k_grain * kernel.column_grain * size_of(kernel.input)));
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

Cycles Prices::exchange(const Choice& choice, const Share& share) const {
  const Split& parts = choice.parallel;
  if (parts.rows == 1 && parts.columns == 1) {
    return {};
  }
  const Count speed = parts.columns % 2 == 0 ? m_exchange.fabric().neighbour_speedup() : 1;
  const Bytes streamed = share.streamed - Bytes(share.streamed.count() / parts.columns);
  const Bytes held = share.held - Bytes(share.held.count() / parts.rows);
  return m_exchange.fixed() + m_exchange.streaming(Bytes(streamed.count() / speed) + held);
}

Prices::Reduction Prices::reduction(Count depth, Count partials) const {
  const Count vector = 2 * lanes_of(m_product.partials);
  Reduction price{stage_count(depth), {}, {}};
  for (Count left = price.stages; left > 0; --left) {
    const Count fan_in = root_up(depth, left);
    depth = ceil_div(depth, fan_in);
    partials = std::max(vector, ceil_div(partials, fan_in));
    price.exchange += m_exchange.fixed() +
                      m_exchange.streaming(bytes_of(m_product.partials, partials) * (fan_in - 1));
    const Count turns = ceil_div(partials, m_tile.workers() * vector);
    const Count per_partial = 1 + m_tile.accumulating(vector * size_of(m_product.partials));
    price.compute += m_tile.supervisor_vertex(29 + turns * (per_partial * fan_in + 7));
  }
  return price;
}

Cycles Prices::cast(const Choice& choice, const Share& share) const {
  if (choice.parallel.depth > 1 || m_product.partials == m_product.output) {
    return {};
  }
  return casting(share.partials);
}

Cycles Prices::casting(Count partials) const {
  const Count pairs = ceil_div(partials, 2 * m_tile.workers());
  return m_tile.supervisor_vertex(23 + m_tile.streaming(pairs * vector_word_bytes));
}

/// The copies that serial rounds add: slicing an operand, and storing or accumulating the result.
Cycles Prices::serial_copies(const Choice& choice, const Share& share) const {
  if (choice.rounds() == 1) {
    return {};
  }
  const Count bytes = share.held.count() / choice.parallel.rows +
                      bytes_of(m_product.partials, share.partials).count() / choice.parallel.depth;
  return m_tile.copy_call() * 2 + m_tile.shared(m_tile.copying(bytes));
}

Cycles Prices::cycles(const Choice& choice) const {
  const Share share = share_of(choice);
  const Reduction reduced = reduction(choice.parallel.depth, share.partials);
  const Cycles looping = choice.rounds() > 1 ? m_exchange.fixed() : Cycles(0);
  return (exchange(choice, share) + multiply(choice, share) + reduced.exchange + reduced.compute +
          cast(choice, share) + serial_copies(choice, share) + looping) *
         choice.rounds();
}

Bytes Prices::temp_bytes(const Choice& choice) const {
  const Share share = share_of(choice);
  const Bytes partials = bytes_of(m_product.partials, share.partials);
  const Count depth = choice.parallel.depth;
  const Bytes accumulator(choice.serial_depth > 1 ? ceil_div(partials.count(), depth) : 0);
  return std::max(share.streamed + share.held + partials, partials * (depth > 1 ? 2 : 1)) +
         accumulator;
}

Cycles Prices::least_cycles(const Choice& choice) const {
  Choice one_round = choice;
  one_round.serial_depth = one_round.serial_columns = 1;
  const Split grains = share_of(one_round).grains;
  const Count rows =
      checked_product(checked_product(grains.groups * grains.rows, grains.columns), grains.depth);
  if (choice.kernel.unit == kernels::ProductUnit::Matrix) {
    return m_tile.shared(checked_product(rows, row_cycles(choice.kernel)));
  }
  return m_tile.shared(
      m_tile.streaming(checked_product(rows, vector_word_bytes * choice.kernel.column_grain)));
}

Estimate Prices::estimate(const Choice& choice) const {
  const Share share = share_of(choice);
  Breakdown round;
  if (const Cycles cycles = exchange(choice, share); cycles > Cycles(0)) {
    m_exchange.add(round, phase::exchange, cycles, 1);
  }
  round.add(phase::multiply, Activity::Kernels, multiply(choice, share));
  if (const Reduction reduced = reduction(choice.parallel.depth, share.partials);
      reduced.stages > 0) {
    m_exchange.add(round, phase::reduce, reduced.exchange, reduced.stages);
    round.add(phase::reduce, Activity::Kernels, reduced.compute);
  }
  if (const Cycles cycles = cast(choice, share); cycles > Cycles(0)) {
    round.add(phase::cast, Activity::Kernels, cycles);
  }
  if (choice.rounds() > 1) {
    m_exchange.add(round, phase::serial, m_exchange.fixed(), 1);
    round.add(phase::serial, Activity::Rearranging, serial_copies(choice, share));
  }
  Estimate estimate{{}, temp_bytes(choice)};
  estimate.cycles.add(round, choice.rounds());
  return estimate;
}

}  // namespace tilesim::compiler::dense
