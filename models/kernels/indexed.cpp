#include "models/kernels/indexed.hpp"

#include "models/kernels/piece_region.hpp"
#include "models/kernels/spread.hpp"

namespace tilesim::kernels {
namespace {

using enum IndexedLoop::Move;

constexpr Count indexed_state_bytes = 24;

Count row_at(const Elements& indices, Count position, Count rows) {
  const auto given = static_cast<Count>(indices.get(position));
  return given < 0 ? given + rows : given;
}

/// The offsets of the elements of a piece's first slice, in row-major order.
std::vector<Count> slice_offsets(const Piece& piece, std::size_t axis) {
  std::vector<Count> offsets{piece.offset};
  for (std::size_t other = 0; other < piece.box.size(); ++other) {
    std::vector<Count> longer;
    for (const Count offset : offsets) {
      for (Count i = 0; i < (other == axis ? 1 : piece.box[other].size()); ++i) {
        longer.push_back(offset + piece.strides[other].distance(i));
      }
    }
    offsets = std::move(longer);
  }
  return offsets;
}

class IndexedVertex final : public Vertex {
 public:
  explicit IndexedVertex(IndexedTask task) : m_task(std::move(task)) {}

  Codelet codelet() const override {
    return {"indexed", index(m_task.move), m_task.type, m_task.type};
  }
  Bytes state_bytes() const override {
    return Bytes(indexed_state_bytes) * std::ssize(m_task.blocks);
  }

  void for_each_operand(const OperandVisitor& visit) const override {
    const bool slices = m_task.move == Slice;
    visit({m_task.indices, 0, m_task.lookups.size()}, Access::Read);
    for (const IndexedBlock& block : m_task.blocks) {
      visit(region_of_piece(block.table, block.of_table), slices ? Access::Read : Access::Update);
      visit(region_of_piece(block.slices, block.of_slices), slices ? Access::Write : Access::Read);
    }
  }

  Work work(const WorkContext& context) const override {
    std::vector<WorkerGroup> workers(context.workers, {1, {Block{}}});
    for (const IndexedBlock& block : m_task.blocks) {
      const auto [elements, run] = slice_size_and_run(block.of_table, m_task.axis);
      const IndexedShare share = IndexedShare::of(m_task.move, m_task.type, elements, run,
                                                  m_task.lookups.size(), context.workers);
      for (Count worker = 0; worker < context.workers; ++worker) {
        const Interval rows =
            part_of(block.of_table.box[m_task.axis], 1, share.row_parts, worker % share.row_parts);
        const auto [scanned, hits] = scan(worker % share.lookup_parts, share.lookup_parts, rows);
        Block& own = workers[worker].blocks.front();
        own.overhead += share.loop.cycles(scanned, hits);
        const Count moved = bytes_of(m_task.type, hits * elements).count();
        own.demand.untimed.loaded += scanned * word_bytes + moved;
        own.demand.untimed.stored += moved;
      }
    }
    return on_all_workers(std::move(workers));
  }

  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    for (const IndexedBlock& block : m_task.blocks) {
      run_block(memory, block);
    }
  }

 private:
  /// The number of indices that a worker scans, and how many of them hit `rows`. It scans the
  /// tile's indices from position `first` on, `step` apart.
  std::pair<Count, Count> scan(Count first, Count step, Interval rows) const {
    const Count scanned = even_share(m_task.lookups.size(), step, first);
    if (!m_task.expected) {
      return {scanned, scaled_up(scanned, rows.size(), m_task.rows)};
    }
    Count hits = 0;
    for (Count i = m_task.lookups.begin + first; i < m_task.lookups.end; i += step) {
      const Count row = (*m_task.expected)[i];
      hits += rows.begin <= row && row < rows.end ? 1 : 0;
    }
    return {scanned, hits};
  }

  void run_block(TileMemory& memory, const IndexedBlock& block) const {
    const std::size_t axis = m_task.axis;
    const Elements indices = memory[m_task.indices];
    const Elements table = memory[block.table];
    const Elements slices = memory[block.slices];
    const std::vector<Count> in_table = slice_offsets(block.of_table, axis);
    const std::vector<Count> in_slices = slice_offsets(block.of_slices, axis);
    const Interval rows = block.of_table.box[axis];
    for (Count lookup = 0; lookup < m_task.lookups.size(); ++lookup) {
      const Count row = row_at(indices, lookup, m_task.rows);
      if (row < rows.begin || row >= rows.end) {
        continue;
      }
      const Count to_row = block.of_table.strides[axis].distance(row - rows.begin);
      const Count to_slice = block.of_slices.strides[axis].distance(lookup);
      for (std::size_t i = 0; i < in_table.size(); ++i) {
        move_element(table, in_table[i] + to_row, slices, in_slices[i] + to_slice);
      }
    }
  }

  void move_element(const Elements& table, Count in_table, const Elements& slices,
                    Count in_slices) const {
    if (m_task.move == Add) {
      table.set(in_table, table.get(in_table) + slices.get(in_slices));
    } else if (m_task.move == Set) {
      std::ranges::copy(slices.bytes(in_slices, 1), table.bytes(in_table, 1).begin());
    } else {
      std::ranges::copy(table.bytes(in_table, 1), slices.bytes(in_slices, 1).begin());
    }
  }

  IndexedTask m_task;
};

class SelectVertex final : public Vertex {
 public:
  explicit SelectVertex(SelectTask task) : m_task(std::move(task)) {}

  Codelet codelet() const override { return {"indexed", index(Slice), m_task.type, m_task.type}; }
  Bytes state_bytes() const override { return Bytes(indexed_state_bytes); }

  void for_each_operand(const OperandVisitor& visit) const override {
    visit(m_task.indices, Access::Read);
    visit({m_task.candidates, 0, parts() * elements()}, Access::Read);
    visit({m_task.slices, 0, elements()}, Access::Write);
  }

  Work work(const WorkContext& context) const override {
    const IndexedLoop loop =
        IndexedLoop::of(Slice, m_task.type, m_task.outer * m_task.inner, m_task.inner);
    return spread_over_workers(m_task.lookups, 1, context.workers, [&](Count lookups) {
      const Count moved = bytes_of(m_task.type, lookups * m_task.outer * m_task.inner).count();
      return Block{.overhead = loop.cycles(lookups, lookups),
                   .demand = {.untimed = {.loaded = moved, .stored = moved}}};
    });
  }

  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    const Elements indices = memory[m_task.indices.variable];
    const Elements candidates = memory[m_task.candidates];
    const Elements slices = memory[m_task.slices];
    for (Count line = 0; line < m_task.outer * m_task.lookups; ++line) {
      const Count row = row_at(indices, m_task.indices.offset + line % m_task.lookups, m_task.rows);
      const Count part = std::clamp<Count>(row / m_task.rows_per_part, 0, parts() - 1);
      std::ranges::copy(candidates.bytes(part * elements() + line * m_task.inner, m_task.inner),
                        slices.bytes(line * m_task.inner, m_task.inner).begin());
    }
  }

 private:
  Count parts() const { return ceil_div(m_task.rows, m_task.rows_per_part); }
  Count elements() const { return m_task.outer * m_task.lookups * m_task.inner; }

  SelectTask m_task;
};

}  // namespace

IndexedLoop IndexedLoop::of(Move move, ElementType type, Count elements, Count run) {
  // The figures for contiguous floats and halves are from PopLibs's estimators. The others follow
  // the copy kernel's.
  constexpr IndexedLoop copying{.entry = 30, .per_hit = 19, .per_miss = 8};
  constexpr IndexedLoop adding_halves{.entry = 37, .per_hit = 10, .per_miss = 5};
  constexpr IndexedLoop adding_words{.entry = 38, .per_hit = 8, .per_miss = 5};
  constexpr Count per_added_word = 3;
  constexpr Count per_further_run = 2;
  constexpr Count per_partial_word = 2;
  const Count runs = ceil_div(elements, run);
  IndexedLoop loop = copying;
  if (move == Add) {
    loop = type == ElementType::Half ? adding_halves : adding_words;
    loop.per_hit += per_added_word * runs * (type == ElementType::Half ? ceil_div(run, 2) : run);
  } else {
    loop.per_hit += runs * round_up(run, 2) * (is_64_bit(type) ? 2 : 1);
  }
  loop.per_hit +=
      (runs - 1) * (per_further_run + (fills(type, run, word_bytes) ? 0 : per_partial_word));
  return loop;
}

IndexedShare IndexedShare::of(IndexedLoop::Move move, ElementType type, Count elements, Count run,
                              Count lookups, Count workers) {
  const Count columns = round_up(ceil_div(elements, workers), elements_per_vector(type));
  if (lookups < workers && columns < elements) {
    return {IndexedLoop::of(move, type, columns, std::min(run, columns))};
  }
  const IndexedLoop loop = IndexedLoop::of(move, type, elements, run);
  return move == Slice ? IndexedShare{loop, workers, 1} : IndexedShare{loop, 1, workers};
}

std::pair<Count, Count> slice_size_and_run(const Piece& piece, std::size_t axis) {
  const Region slice = region_of_piece({}, piece, axis);
  return {slice.elements(), slice.run};
}

std::unique_ptr<Vertex> make_vertex(IndexedTask task) {
  return std::make_unique<IndexedVertex>(std::move(task));
}

std::unique_ptr<Vertex> make_vertex(SelectTask task) {
  return std::make_unique<SelectVertex>(std::move(task));
}

}  // namespace tilesim::kernels
