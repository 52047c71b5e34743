#include <cstring>
#include <optional>

#include "models/kernels/sparse/bucket_vertex.hpp"

namespace tilesim::kernels {
namespace {

std::vector<float> floats_of(const Elements& elements) {
  std::vector<float> values(elements.size());
  elements.get(0, values);
  return values;
}

/// A tile's operands as floats, and the arithmetic of one subgroup on them.
class BucketArithmetic {
 public:
  BucketArithmetic(const BucketTask& task, TileMemory& memory)
      : m_task(task),
        m_job(*task.job),
        m_edge(m_job.kernel.block),
        m_values(floats_of(memory[task.values])),
        m_by_row(floats_of(memory[task.by_row])),
        m_by_column(floats_of(memory[task.by_column])) {}

  void add(const Subgroup& subgroup, Count bucket) {
    const SparseMethod method = m_job.kernel.method;
    const std::vector<Subgroup::Row> rows = subgroup.rows();
    m_first_value = bucket * m_job.bucket_values + subgroup.first_value() * m_edge * m_edge;
    const bool has_shares = method == SparseMethod::Forward || method == SparseMethod::GradA;
    const GridParts whole{{{0, std::ssize(rows)}, {0, m_job.format.batch_grains}}};
    for (const auto& [own_rows, grains] : has_shares ? subgroup.shares() : whole) {
      const Interval batch{grains.begin * m_job.batch_grain(), grains.end * m_job.batch_grain()};
      for (const Subgroup::Row& row : std::span(rows).subspan(own_rows.begin, own_rows.size())) {
        for (Count i = row.entries.begin; i < row.entries.end; ++i) {
          add_entry(subgroup.entry(row, i), batch);
        }
      }
    }
  }

  void store(TileMemory& memory) const {
    const Region result = m_task.result();
    const std::vector<float>& dense = result.variable == m_task.by_row ? m_by_row : m_by_column;
    const std::vector<float>& values = result.variable == m_task.values ? m_values : dense;
    const Elements elements = memory[result.variable];
    for (Count i = 0; i < result.run; ++i) {
      elements.set(i, values[i]);
    }
  }

 private:
  Count index_of(Count line, Count element) const {
    if (m_job.kernel.method != SparseMethod::GradWAmpBlock) {
      return line * m_job.batch + element;
    }
    const Count grain = m_job.batch_grain();
    return (line / m_edge * m_job.batch + element / grain * grain) * m_edge +
           line % m_edge * grain + element % grain;
  }

  void add_entry(MetaEntry entry, Interval batch) {
    const SparseMethod method = m_job.kernel.method;
    if (method == SparseMethod::GradA) {
      std::swap(entry.row, entry.column);
    }
    const bool forward = method == SparseMethod::Forward || method == SparseMethod::ForwardAmpBlock;
    const bool blocks_transposed = method == SparseMethod::TransposeAmpBlock;
    for (Count i = 0; i < m_edge * m_edge; ++i) {
      const Count row = entry.row * m_edge + (blocks_transposed ? i % m_edge : i / m_edge);
      const Count column = entry.column * m_edge + (blocks_transposed ? i / m_edge : i % m_edge);
      float& value = m_values.at(m_first_value + entry.value * m_edge * m_edge + i);
      for (Count element = batch.begin; element < batch.end; ++element) {
        float& of_row = m_by_row.at(index_of(row, element));
        float& of_column = m_by_column.at(index_of(column, element));
        if (is_weight_gradient(method)) {
          value += of_row * of_column;
        } else if (forward) {
          of_row += value * of_column;
        } else {
          of_column += value * of_row;
        }
      }
    }
  }

  const BucketTask& m_task;
  const BucketJob& m_job;
  Count m_edge;
  std::vector<float> m_values;
  std::vector<float> m_by_row;
  std::vector<float> m_by_column;
  Count m_first_value = 0;
};

}  // namespace

void run_bucket(const BucketTask& task, TileMemory& memory, const WorkContext& context) {
  const BucketJob& job = *task.job;
  if (job.clears) {
    std::ranges::fill(memory[task.result().variable].bytes(0, task.result().run), std::byte{0});
  }
  const Count cell = job.visit(task.position, context.iteration).cell;
  std::optional<BucketArithmetic> arithmetic;
  MetaWords words(job.bucket_words);
  for (Count bucket = 0; bucket < job.buckets; ++bucket) {
    const auto bytes = memory[task.meta_info].bytes(bucket * job.bucket_words, job.bucket_words);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    for (Subgroup subgroup(words, job.format); subgroup.exists(); subgroup = subgroup.next()) {
      if (subgroup.cell() == cell) {
        (arithmetic ? *arithmetic : arithmetic.emplace(task, memory)).add(subgroup, bucket);
      }
    }
  }
  if (arithmetic) {
    arithmetic->store(memory);
  }
}

}  // namespace tilesim::kernels
