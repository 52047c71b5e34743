#include "models/kernels/dropout.hpp"

namespace tilesim::kernels {
namespace {

void clear_dropped(const DropoutMask& mask, const Elements& output,
                   std::span<const MaskedBlock::Loop> loops, Count offset, Count element) {
  if (loops.empty()) {
    if (!mask.keeps(element)) {
      output.set(offset, 0);
    }
    return;
  }
  const MaskedBlock::Loop& loop = loops.front();
  for (Count turn = 0; turn < loop.count; ++turn) {
    clear_dropped(mask, output, loops.subspan(1), offset + turn * loop.stride,
                  element + turn * loop.index_stride);
  }
}

class DropoutVertex final : public Vertex {
 public:
  explicit DropoutVertex(DropoutTask task) : m_task(std::move(task)) {}

  Codelet codelet() const override { return m_task.loop->codelet(); }

  /// The loop's state, the rate, and pointers to the number and the key.
  Bytes state_bytes() const override {
    constexpr Count own_words = 3;
    return m_task.loop->state_bytes() + Bytes(word_bytes) * own_words;
  }

  void for_each_operand(const OperandVisitor& visit) const override {
    visit(m_task.number, Access::Read);
    visit(m_task.key, Access::Read);
    m_task.loop->for_each_operand(visit);
  }

  Work work(const WorkContext& context) const override { return m_task.loop->work(context); }

  void run(TileMemory& memory, const WorkContext& context) const override {
    const auto scalar = [&](const Region& at) { return memory[at.variable].get(at.offset); };
    const DropoutMask mask(m_task.rate, scalar(m_task.key), scalar(m_task.number), m_task.elements);
    m_task.loop->run(memory, context);
    for (const MaskedBlock& block : m_task.blocks) {
      clear_dropped(mask, memory[block.variable], {block.loops.data(), block.loops.size()},
                    block.offset, block.first_index);
    }
  }

 private:
  DropoutTask m_task;
};

}  // namespace

DropoutMask::DropoutMask(double rate, double key, double number, Count elements)
    : m_rate(rate),
      m_key(static_cast<Count>(key)),
      m_first(checked_product(static_cast<Count>(number), elements)) {}

bool DropoutMask::keeps(Count element) const {
  return m_key.with(m_first + element).fraction() >= m_rate;
}

std::unique_ptr<Vertex> make_vertex(DropoutTask task) {
  return std::make_unique<DropoutVertex>(std::move(task));
}

}  // namespace tilesim::kernels
