#include "models/kernels/sparse/bucket_vertex.hpp"

namespace tilesim::kernels {
namespace {

std::array<Region, 3> operands_of(const BucketTask& task) {
  const BucketJob& job = *task.job;
  return {{{task.values, 0, job.buckets * job.bucket_values},
           {task.by_row, 0, job.rows * job.batch},
           {task.by_column, 0, job.columns * job.batch}}};
}

class BucketVertex final : public KeyedVertex {
 public:
  explicit BucketVertex(BucketTask task) : m_task(std::move(task)) {}

  Codelet codelet() const override {
    const SparseKernel& kernel = m_task.job->kernel;
    return {sparse_method_names.at(index(kernel.method)), kernel.block, kernel.data,
            kernel.partials};
  }

  /// Two pointers for each bucket, two for the dense operands, and two words for the cell's number
  /// and two counts.
  Bytes state_bytes() const override { return Bytes(word_bytes) * (2 * m_task.job->buckets + 4); }

  void for_each_operand(const OperandVisitor& visit) const override {
    const BucketJob& job = *m_task.job;
    visit({m_task.meta_info, 0, job.buckets * job.bucket_words}, Access::Read);
    const Access result_access = job.clears ? Access::Write : Access::Update;
    for (const Region& operand : operands_of(m_task)) {
      visit(operand, operand == m_task.result() ? result_access : Access::Read);
    }
  }

  Work work(const WorkContext& context) const override { return bucket_work(m_task, context); }

  const WorkKeys* work_keys() const override {
    return m_task.job->work_keys ? &m_task.job->work_keys : nullptr;
  }
  Count position() const override { return m_task.position; }

  void run(TileMemory& memory, const WorkContext& context) const override {
    run_bucket(m_task, memory, context);
  }

 private:
  BucketTask m_task;
};

class LoopTestVertex final : public Vertex {
 public:
  explicit LoopTestVertex(const LoopTestTask& task) : m_task(task) {}

  Codelet codelet() const override { return {"loop_test"}; }
  Bytes state_bytes() const override { return Bytes(2 * word_bytes); }

  void for_each_operand(const OperandVisitor& visit) const override {
    visit({m_task.state, 0, 1}, Access::Read);
    visit({m_task.flag, 0, 1}, Access::Write);
  }

  Work work(const WorkContext& /*context*/) const override {
    return {.phases = {{.supervisor = supervisor_cycles(m_task.test)}}};
  }

  /// The loops are unrolled when the program is built, so the flag steers nothing. It is written
  /// and sent only so that its cost is simulated.
  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    memory[m_task.flag].set(0, memory[m_task.state].get(0));
  }

 private:
  LoopTestTask m_task;
};

}  // namespace

Region BucketTask::result() const {
  const auto [of_values, of_rows, of_columns] = operands_of(*this);
  const SparseMethod method = job->kernel.method;
  if (is_weight_gradient(method)) {
    return of_values;
  }
  const bool forward = method == SparseMethod::Forward || method == SparseMethod::ForwardAmpBlock;
  return forward ? of_rows : of_columns;
}

std::unique_ptr<Vertex> make_vertex(BucketTask task) {
  return std::make_unique<BucketVertex>(std::move(task));
}

std::unique_ptr<Vertex> make_vertex(const LoopTestTask& task) {
  return std::make_unique<LoopTestVertex>(task);
}

}  // namespace tilesim::kernels
