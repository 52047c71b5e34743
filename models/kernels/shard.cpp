#include "models/kernels/shard.hpp"

#include "models/kernels/spread.hpp"

namespace tilesim::kernels {
namespace {

class ShardVertex final : public Vertex {
 public:
  explicit ShardVertex(ShardTask task) : m_task(task) {}

  Codelet codelet() const override {
    return {"shard", index(m_task.move), m_task.type, m_task.type};
  }
  Bytes state_bytes() const override { return Bytes(state_words * word_bytes); }

  /// Reports the whole table as an operand, since the row is known only at run time.
  void for_each_operand(const OperandVisitor& visit) const override {
    const bool places = m_task.move == ShardTask::Move::Place;
    visit({m_task.table, 0, m_task.rows * m_task.width}, places ? Access::Write : Access::Read);
    if (m_task.move != ShardTask::Move::Take) {
      visit({m_task.inbox, 0, m_task.width}, Access::Read);
    }
    visit({m_task.outbox, 0, m_task.width}, Access::Write);
  }

  Work work(const WorkContext& context) const override {
    const Count grain = elements_per_vector(m_task.type);
    return spread_over_workers(m_task.width, grain, context.workers,
                               [&](Count elements) { return block_for(elements); });
  }

  void run(TileMemory& memory, const WorkContext& context) const override {
    const Count back = (m_task.rows_back + context.iteration) % m_task.rows;
    const Count start = (context.replica + m_task.rows - back) % m_task.rows * m_task.width;
    const Elements table = memory[m_task.table];
    const Elements outbox = memory[m_task.outbox];
    if (m_task.move == ShardTask::Move::Take) {
      for (Count i = 0; i < m_task.width; ++i) {
        outbox.set(i, static_cast<double>(m_task.factor) * table.get(start + i));
      }
      return;
    }
    const Elements inbox = memory[m_task.inbox];
    for (Count i = 0; i < m_task.width; ++i) {
      if (m_task.move == ShardTask::Move::Place) {
        table.set(start + i, inbox.get(i));
      }
      outbox.set(i, inbox.get(i) + (adds() ? table.get(start + i) : 0));
    }
  }

 private:
  static constexpr Count state_words = 5;
  /// As for PopLibs's binary op on floats. The collectives' own kernels are unpublished.
  static constexpr Count entry_bundles = 29;

  bool adds() const { return m_task.move == ShardTask::Move::Accumulate; }

  Block block_for(Count elements) const {
    const bool computes = adds() || m_task.factor != 1;
    if (computes && !is_floating(m_task.type)) {
      return {.overhead = entry_bundles + elements * (scalar_loop_bundles + 1)};
    }
    const Count bytes = bytes_of(m_task.type, elements).count();
    return {.overhead = entry_bundles,
            .demand = {.loaded = adds() ? 2 * bytes : bytes,
                       .stored = m_task.move == ShardTask::Move::Place ? 2 * bytes : bytes,
                       .stores_beside_loads = true,
                       .arithmetic = computes ? bytes : 0}};
  }

  ShardTask m_task;
};

}  // namespace

std::unique_ptr<Vertex> make_vertex(ShardTask task) {
  return std::make_unique<ShardVertex>(task);
}

}  // namespace tilesim::kernels
