#include "models/kernels/swap.hpp"

#include <algorithm>

#include "models/kernels/spread.hpp"

namespace tilesim::kernels {

/// A word for the counter's address, and for each buffer its size and the address of each copy.
Bytes SwapVertex::state_bytes() const {
  Count words = 1;
  for (const SwappedBuffer& buffer : m_buffers) {
    words += 2 + std::ssize(buffer.waiting);
  }
  return Bytes(words * word_bytes);
}

void SwapVertex::for_each_operand(const OperandVisitor& visit) const {
  visit({m_counter, 0, 1}, Access::Update);
  for (const SwappedBuffer& buffer : m_buffers) {
    visit({buffer.working, 0, buffer.elements}, Access::Update);
    for (const VariableId waiting : buffer.waiting) {
      visit({waiting, 0, buffer.elements}, Access::Update);
    }
  }
}

Work SwapVertex::work(const WorkContext& context) const {
  // The instructions of a plain loop: to load, advance, wrap and store the counter, and to find a
  // worker's part of two buffers.
  constexpr Count counter_bundles = 5;
  constexpr Count buffer_bundles = 8;
  Count vectors = 0;
  for (const SwappedBuffer& buffer : m_buffers) {
    vectors += ceil_div(bytes_of(m_type, buffer.elements).count(), vector_word_bytes);
  }
  return spread_over_workers(vectors, 1, context.workers, [&](Count share) {
    const Count both_ways = 2 * share * vector_word_bytes;
    return Block{.overhead = counter_bundles + buffer_bundles * std::ssize(m_buffers),
                 .demand = {.loaded = both_ways, .stored = both_ways, .stores_beside_loads = true},
                 .enters_copy = true};
  });
}

void SwapVertex::run(TileMemory& memory, const WorkContext& /*context*/) const {
  const auto oldest = static_cast<Count>(memory[m_counter].get(0));
  for (const SwappedBuffer& buffer : m_buffers) {
    std::ranges::swap_ranges(memory[buffer.working].bytes(0, buffer.elements),
                             memory[buffer.waiting[oldest]].bytes(0, buffer.elements));
  }
  const Count next = (oldest + 1) % std::ssize(m_buffers.front().waiting);
  memory[m_counter].set(0, static_cast<double>(next));
}

}  // namespace tilesim::kernels
