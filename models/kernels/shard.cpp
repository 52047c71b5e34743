#include "models/kernels/shard.hpp"

#include "models/kernels/spread.hpp"

namespace tilesim::kernels {
namespace {

class ShardVertex final : public Vertex {
 public:
  explicit ShardVertex(ShardTask task) : m_task(std::move(task)) {}

  Codelet codelet() const override {
    return {"shard", index(m_task.move), m_task.type, m_task.type};
  }

  Bytes state_bytes() const override {
    constexpr Count words_per_slot = 3;
    return Bytes((2 + words_per_slot * std::ssize(m_task.slots)) * word_bytes);
  }

  /// Reports the whole table as an operand, since the rows are known only at run time.
  void for_each_operand(const OperandVisitor& visit) const override {
    const bool places = m_task.move == ShardTask::Move::Place;
    visit({m_task.table, 0, m_task.group.size * m_task.width},
          places ? Access::Write : Access::Read);
    for (const ShardTask::Slot& slot : m_task.slots) {
      if (slot.inbox) {
        visit({*slot.inbox, 0, m_task.width}, Access::Read);
      }
      if (slot.outbox) {
        visit({*slot.outbox, 0, m_task.width}, Access::Write);
      }
    }
  }

  Work work(const WorkContext& context) const override {
    const ShardPasses passes = ShardPasses::of(m_task);
    return spread_over_workers(m_task.width, elements_per_vector(m_task.type), context.workers,
                               [&](Count elements) { return block_for(elements, passes); });
  }

  void run(TileMemory& memory, const WorkContext& context) const override {
    const bool sums = m_task.move == ShardTask::Move::Sum;
    const std::span<const ShardTask::Slot> slots = m_task.slots;
    for (std::size_t i = 0; i < (sums ? 1 : slots.size()); ++i) {
      const Count offset = slots[i].offset + slots[i].step * context.iteration;
      run_on_row(memory, m_task.group.rank_after(context.replica, offset),
                 sums ? slots : slots.subspan(i, 1));
    }
  }

 private:
  /// Combines a row with these slots' inboxes, and fills the first one's outbox.
  void run_on_row(TileMemory& memory, Count row, std::span<const ShardTask::Slot> slots) const {
    const bool places = m_task.move == ShardTask::Move::Place;
    const Elements table = memory[m_task.table];
    const std::optional<VariableId> outbox = slots.front().outbox;
    for (Count i = 0; i < m_task.width; ++i) {
      const Count in_table = row * m_task.width + i;
      // Adding -0.0 changes no value, not even the sign of a zero.
      double value = places ? -0.0 : static_cast<double>(m_task.factor) * table.get(in_table);
      for (const ShardTask::Slot& slot : slots) {
        value += slot.inbox ? memory[*slot.inbox].get(i) : -0.0;
      }
      if (places) {
        table.set(in_table, value);
      }
      if (outbox) {
        memory[*outbox].set(i, value);
      }
    }
  }

  Block block_for(Count elements, const ShardPasses& passes) const {
    const Count entry = shard_entry_bundles + (std::ssize(m_task.slots) - 1) * shard_slot_bundles;
    if (passes.operations > 0 && !is_floating(m_task.type)) {
      return {.overhead = entry + elements * passes.operations * (scalar_loop_bundles + 1)};
    }
    const Count bytes = bytes_of(m_task.type, elements).count();
    return {.overhead = entry,
            .demand = {.loaded = passes.loads * bytes,
                       .stored = passes.stores * bytes,
                       .stores_beside_loads = true,
                       .arithmetic = passes.operations * bytes}};
  }

  ShardTask m_task;
};

}  // namespace

ShardPasses ShardPasses::of(const ShardTask& task) {
  const Count slots = std::ssize(task.slots);
  switch (task.move) {
    case ShardTask::Move::Take:
      return {.loads = slots, .stores = slots, .operations = task.factor != 1 ? slots : 0};
    case ShardTask::Move::Accumulate:
      return {.loads = 2 * slots, .stores = slots, .operations = slots};
    case ShardTask::Move::Sum:
      return {.loads = slots + 1, .stores = 1, .operations = slots};
    default:
      const auto passes_on = [](const ShardTask::Slot& slot) { return slot.outbox.has_value(); };
      return {.loads = slots, .stores = slots + std::ranges::count_if(task.slots, passes_on)};
  }
}

std::unique_ptr<Vertex> make_vertex(ShardTask task) {
  return std::make_unique<ShardVertex>(std::move(task));
}

}  // namespace tilesim::kernels
