#include "models/kernels/labelled.hpp"

#include "models/kernels/piece_region.hpp"
#include "models/kernels/spread.hpp"

namespace tilesim::kernels {
namespace {

class LabelledVertex final : public Vertex {
 public:
  explicit LabelledVertex(LabelledTask task) : m_task(std::move(task)) {}

  Codelet codelet() const override {
    return {"labelled", index(m_task.action), m_task.type, m_task.type};
  }

  /// For each block: three pointers, its rows, its range of classes and their strides.
  Bytes state_bytes() const override {
    constexpr Count words_per_block = 7;
    return Bytes(word_bytes) * words_per_block * std::ssize(m_task.blocks);
  }

  void for_each_operand(const OperandVisitor& visit) const override {
    for (const LabelledBlock& block : m_task.blocks) {
      visit({block.labels, 0, block.rows.size()}, Access::Read);
      // Other blocks may have the piece's other rows.
      for (const Piece& part : clip(block.piece, 0, block.rows)) {
        visit(region_of_piece(block.scores, part), picks() ? Access::Read : Access::Update);
      }
      if (picks()) {
        visit(block.picks, Access::Write);
      }
    }
  }

  Work work(const WorkContext& context) const override {
    std::vector<WorkerGroup> workers(context.workers, {1, {Block{}}});
    for (const LabelledBlock& block : m_task.blocks) {
      for (Count worker = 0; worker < context.workers; ++worker) {
        // In each row the worker touches only the label and one score.
        const Count rows = even_share(block.rows.size(), context.workers, worker);
        Block& own = workers[worker].blocks.front();
        own.overhead += labelled_block_cycles(rows);
        own.demand.untimed.loaded += rows * (word_bytes + size_of(m_task.type));
        own.demand.untimed.stored += rows * size_of(m_task.type);
      }
    }
    return on_all_workers(std::move(workers));
  }

  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    for (const LabelledBlock& block : m_task.blocks) {
      for (Count row = 0; row < block.rows.size(); ++row) {
        run_row(memory, block, row);
      }
    }
  }

 private:
  bool picks() const { return m_task.action == AtLabel::Pick; }

  void run_row(TileMemory& memory, const LabelledBlock& block, Count row) const {
    const Elements scores = memory[block.scores];
    const auto label = static_cast<Count>(memory[block.labels].get(row));
    const Interval classes = block.piece.box[1];
    std::optional<Count> address;
    if (classes.begin <= label && label < classes.end) {
      const Count in_tensor = block.rows.begin + row;
      address = block.piece.offset_of({{in_tensor, in_tensor + 1}, {label, label + 1}});
    }
    if (picks()) {
      const Elements picked = memory[block.picks.variable];
      const Count width = block.picks.elements() / block.rows.size();
      for (Count column = 0; column < width; ++column) {
        picked.set(block.picks.offset + row * width + column,
                   address && column == 0 ? scores.get(*address) : 0);
      }
    } else if (address) {
      scores.set(*address, scores.get(*address) - 1);
    }
  }

  LabelledTask m_task;
};

}  // namespace

Count labelled_block_cycles(Count rows) {
  // These figures are assumed from PopLibs's multiSlice, which also tests each index against the
  // tile's range. A row costs as much as a hit of one element does there.
  constexpr Count entry = 30;
  constexpr Count per_row = 21;
  return entry + rows * per_row;
}

std::unique_ptr<Vertex> make_vertex(LabelledTask task) {
  return std::make_unique<LabelledVertex>(std::move(task));
}

}  // namespace tilesim::kernels
