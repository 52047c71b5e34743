#include "models/kernels/top_k.hpp"

#include <bit>
#include <cmath>

#include "models/kernels/spread.hpp"

namespace tilesim::kernels {
namespace {

class TopKVertex final : public Vertex {
 public:
  explicit TopKVertex(TopKTask task) : m_task(task) {}

  Codelet codelet() const override {
    return {"top k", m_task.indices ? 1 : 0, m_task.type, m_task.type};
  }

  Bytes state_bytes() const override {
    constexpr Count pointers_and_counts = 7;
    return Bytes(pointers_and_counts * word_bytes);
  }

  void for_each_operand(const OperandVisitor& visit) const override {
    visit({m_task.values, 0, m_task.lines * m_task.length}, Access::Read);
    if (m_task.indices) {
      visit({*m_task.indices, 0, m_task.lines * m_task.length}, Access::Read);
    }
    visit({m_task.largest, 0, m_task.lines * m_task.k}, Access::Write);
    visit({m_task.largest_indices, 0, m_task.lines * m_task.k}, Access::Write);
  }

  Work work(const WorkContext& context) const override {
    const Count per_line = top_k_line_cycles(m_task.length, m_task.k);
    return spread_over_workers(m_task.lines, 1, context.workers, [&](Count lines) {
      return Block{.overhead = top_k_entry_bundles + checked_product(lines, per_line)};
    });
  }

  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    const Elements values = memory[m_task.values];
    for (Count line = 0; line < m_task.lines; ++line) {
      const Count first = line * m_task.length;
      const std::vector<Count> best = best_of(values, first);
      for (Count i = 0; i < m_task.k; ++i) {
        const Count position = line * m_task.k + i;
        std::ranges::copy(values.bytes(best[i], 1),
                          memory[m_task.largest].bytes(position, 1).begin());
        const double given = m_task.indices
                                 ? memory[*m_task.indices].get(best[i])
                                 : static_cast<double>(m_task.first_index + best[i] - first);
        memory[m_task.largest_indices].set(position, given);
      }
    }
  }

 private:
  /// The positions of a line's k largest values.
  std::vector<Count> best_of(const Elements& values, Count first) const {
    std::vector<std::tuple<bool, double, Count>> keys;
    for (Count i = first; i < first + m_task.length; ++i) {
      const double value = values.get(i);
      keys.emplace_back(!std::isnan(value), std::isnan(value) ? 0 : -value, i);
    }
    std::ranges::partial_sort(keys, keys.begin() + m_task.k);
    std::vector<Count> positions;
    for (Count i = 0; i < m_task.k; ++i) {
      positions.push_back(std::get<Count>(keys[i]));
    }
    return positions;
  }

  TopKTask m_task;
};

}  // namespace

Count top_k_line_cycles(Count length, Count k) {
  constexpr Count per_line = 10;
  // Two children are loaded and compared, and a value and its index are stored.
  constexpr Count per_heap_level = 8;
  // The i-th value enters the heap with a chance of k / i. At the end, k leave it in order.
  const double logarithm = std::log(static_cast<double>(length) / static_cast<double>(k));
  const Count sifts = 2 * k + static_cast<Count>(static_cast<double>(k) * logarithm);
  const auto levels = static_cast<Count>(std::bit_width(static_cast<std::uint64_t>(k)));
  return per_line + length * scalar_loop_bundles + sifts * levels * per_heap_level;
}

std::unique_ptr<Vertex> make_vertex(TopKTask task) {
  return std::make_unique<TopKVertex>(task);
}

}  // namespace tilesim::kernels
