#include <algorithm>

#include "models/kernels/sparse/bucket_vertex.hpp"

namespace tilesim::kernels {
namespace {

/// The cycles to read a header, and to find that it belongs to another cell or ends the bucket.
constexpr Count skipping_cycles = 32;

/// A block of work that takes `cycles` with 8-byte memory ports. The loads of the dense operand's
/// `bytes` are counted separately, so that they scale with the ports' width.
Block with_demand(Count cycles, Count bytes, ElementType data) {
  return {.overhead = cycles - bytes / vector_word_bytes,
          .demand = {
              .loaded = bytes, .arithmetic = bytes, .untimed = {.flops = bytes / size_of(data)}}};
}

class SubgroupWork {
 public:
  SubgroupWork(const BucketJob& job, const Subgroup& subgroup, Count workers)
      : m_job(job),
        m_kernel(job.kernel),
        m_subgroup(subgroup),
        m_rows(subgroup.rows()),
        m_workers(workers) {
    m_phase.supervisor = Cycles(supervisor_loop(m_kernel.method).subgroup);
  }

  WorkPhase phase() && {
    switch (m_kernel.method) {
      case SparseMethod::Forward:
      case SparseMethod::GradA:
        add_row_shares();
        break;
      case SparseMethod::Transpose:
        add_shared_rows();
        break;
      case SparseMethod::GradW:
      case SparseMethod::GradWBlock:
        add_entry_shares();
        break;
      case SparseMethod::GradWAmpBlock:
        add_gradient_blocks();
        break;
      default:
        add_product_blocks();
    }
    return std::move(m_phase);
  }

 private:
  void add_worker(Count batch, Count rows, Count entries) {
    const RowLoop loop = executed_loop(m_kernel, batch);
    const Count bytes = entries * m_kernel.block * m_kernel.block * batch * size_of(m_kernel.data);
    m_phase.workers.push_back({1, {with_demand(loop.cycles(rows, entries), bytes, m_kernel.data)}});
  }

  void add_row_shares() {
    for (const auto& [rows, grains] : m_subgroup.shares()) {
      add_worker(grains.size() * m_job.batch_grain(), rows.size(),
                 m_rows[rows.end - 1].entries.end - m_rows[rows.begin].entries.begin);
    }
  }

  /// Adds the workers of a kernel that divides each row. They wait for each other after every row,
  /// so all take as long as the first.
  void add_shared_rows() {
    Count turns = 0;
    for (const Subgroup::Row& row : m_rows) {
      turns += ceil_div(row.entries.size(), m_workers);
    }
    add_worker(m_job.batch, std::ssize(m_rows), turns);
    m_phase.workers.back().size = m_workers;
  }

  void add_entry_shares() {
    const auto row_of = [&](Count entry) {
      return std::ranges::partition_point(
          m_rows, [&](const auto& row) { return row.entries.end <= entry; });
    };
    for (const GridPart& share : m_subgroup.gradient_shares()) {
      const Interval entries = share.columns;
      add_worker(m_job.batch, row_of(entries.end - 1) - row_of(entries.begin) + 1, entries.size());
    }
  }

  /// The supervisor loads each block, and then the workers stream their shares of the batch.
  void add_product_blocks() {
    const Count blocks = m_subgroup.entries();
    const Count weights = blocks * m_kernel.block * m_kernel.block;
    const Count batch = ceil_div(m_job.batch, m_workers);
    const Count per_row = m_kernel.method == SparseMethod::ForwardAmpBlock ? 1 : 0;
    m_phase.supervisor +=
        Cycles(std::ssize(m_rows) * per_row + blocks * block_launch_cycles(m_kernel));
    m_phase.supervisor_loaded = weights * size_of(m_kernel.data);

    const RowLoop loop = executed_loop(m_kernel, batch);
    const Count streaming = blocks * batch * block_streaming_cycles(m_kernel);
    const Count partial_bytes = blocks * batch * m_kernel.block * size_of(m_kernel.partials);
    const Block block{.overhead = loop.entry + blocks * loop.item - streaming,
                      .demand = {.loaded = streaming * vector_word_bytes,
                                 .matrix_macs = weights * batch,
                                 .matrix_mode = m_kernel.matrix_mode(),
                                 .untimed = {.loaded = partial_bytes, .stored = partial_bytes}}};
    m_phase.workers = {{ceil_div(m_job.batch, batch), {block}}};
  }

  /// Each launch is so short that all its cycles count as overhead, whatever the ports' width.
  void add_gradient_blocks() {
    const GradientAmpCycles cycles =
        gradient_amp_cycles(m_kernel, std::ssize(m_rows), m_subgroup.entries(),
                            m_job.format.batch_grains, m_kernel.passes() > 1);
    m_phase.supervisor += Cycles(cycles.supervisor);
    // Each block of the gradient is a product of two panels, which are as long as the batch.
    const Count panels = m_subgroup.entries() * m_kernel.block * m_job.batch;
    const UntimedWork product{.loaded = 2 * panels * size_of(m_kernel.data),
                              .flops = 2 * panels * m_kernel.block};
    const Block block{.overhead = cycles.worker, .demand = {.untimed = product}};
    m_phase.workers = {{1, {block}}};
  }

  const BucketJob& m_job;
  const SparseKernel& m_kernel;
  const Subgroup& m_subgroup;
  std::vector<Subgroup::Row> m_rows;
  Count m_workers;
  WorkPhase m_phase;
};

}  // namespace

Work bucket_work(const BucketTask& task, const WorkContext& context) {
  const BucketJob& job = *task.job;
  const Bytes result = bytes_of(job.kernel.partials, task.result().run);
  Work work{.phases = {job.clears ? clearing(result, context.workers) : WorkPhase{}}};
  work.phases.front().supervisor = Cycles(supervisor_loop(job.kernel.method).entry);
  const BucketVisit visit = job.visit(task.position, context.iteration);
  Count skipped = 0;
  for (const MetaWords& words :
       std::span(*job.meta_info).subspan(visit.first_bucket, job.buckets)) {
    const std::size_t phases = work.phases.size();
    for (Subgroup subgroup(words, job.format); subgroup.exists(); subgroup = subgroup.next()) {
      if (subgroup.cell() == visit.cell) {
        work.phases.push_back(SubgroupWork(job, subgroup, context.workers).phase());
      } else {
        ++skipped;
      }
    }
    // Reading the end marker costs a skip, unless a processed subgroup's cycles already cover it.
    skipped += work.phases.size() == phases ? 1 : 0;
  }
  work.phases.front().supervisor += Cycles(skipping_cycles) * skipped;
  return work;
}

}  // namespace tilesim::kernels
