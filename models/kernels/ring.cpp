#include "models/kernels/ring.hpp"

#include <algorithm>
#include <array>

#include "models/kernels/spread.hpp"

namespace tilesim::kernels {

/// A word for the counter's address, and for each buffer its size and the address of each copy.
Bytes RingVertex::state_bytes() const {
  Count words = 1;
  for (const RingBuffer& buffer : m_buffers) {
    words += 2 + std::ssize(buffer.slots);
  }
  return Bytes(words * word_bytes);
}

void RingVertex::for_each_operand(const OperandVisitor& visit) const {
  constexpr std::array on_working{Access::Update, Access::Read, Access::Write};
  constexpr std::array on_slots{Access::Update, Access::Write, Access::Read};
  visit({m_counter, 0, 1}, Access::Update);
  for (const RingBuffer& buffer : m_buffers) {
    visit({buffer.working, 0, buffer.elements}, on_working.at(index(m_access)));
    for (const VariableId slot : buffer.slots) {
      visit({slot, 0, buffer.elements}, on_slots.at(index(m_access)));
    }
  }
}

Work RingVertex::work(const WorkContext& context) const {
  // These figures count the instructions of a plain loop. The first is to load, advance, wrap and
  // store the counter. The second is to find a worker's part of two buffers.
  constexpr Count counter_bundles = 5;
  constexpr Count buffer_bundles = 8;
  Count vectors = 0;
  for (const RingBuffer& buffer : m_buffers) {
    vectors += ceil_div(bytes_of(m_type, buffer.elements).count(), vector_word_bytes);
  }
  return spread_over_workers(vectors, 1, context.workers, [&](Count share) {
    const Count bytes = (m_access == RingAccess::Swap ? 2 : 1) * share * vector_word_bytes;
    return Block{.overhead = counter_bundles + buffer_bundles * std::ssize(m_buffers),
                 .demand = {.loaded = bytes, .stored = bytes, .stores_beside_loads = true},
                 .enters_copy = true};
  });
}

void RingVertex::run(TileMemory& memory, const WorkContext& /*context*/) const {
  const auto oldest = static_cast<Count>(memory[m_counter].get(0));
  for (const RingBuffer& buffer : m_buffers) {
    const auto working = memory[buffer.working].bytes(0, buffer.elements);
    const auto slot = memory[buffer.slots[oldest]].bytes(0, buffer.elements);
    if (m_access == RingAccess::Swap) {
      std::ranges::swap_ranges(working, slot);
    } else if (m_access == RingAccess::Store) {
      std::ranges::copy(working, slot.begin());
    } else {
      std::ranges::copy(slot, working.begin());
    }
  }
  const Count next = (oldest + 1) % std::ssize(m_buffers.front().slots);
  memory[m_counter].set(0, static_cast<double>(next));
}

}  // namespace tilesim::kernels
