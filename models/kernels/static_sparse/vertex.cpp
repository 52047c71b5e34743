#include "models/kernels/static_sparse/vertex.hpp"

#include <cstring>
#include <numeric>

#include "models/kernels/spread.hpp"

namespace tilesim::kernels {
namespace {

std::vector<float> floats_in(TileMemory& memory, const Region& region) {
  std::vector<float> values(region.run);
  memory[region.variable].get(region.offset, values);
  return values;
}

/// The first entry of each row, followed by the number of entries.
std::vector<Count> row_starts_of(std::span<const Count> row_sizes) {
  std::vector<Count> starts(row_sizes.size() + 1);
  std::partial_sum(row_sizes.begin(), row_sizes.end(), starts.begin() + 1);
  return starts;
}

/// Multiplies a square block by some vectors that lie end to end, and adds the products into
/// `sums`.
void add_block_product(const float* block, Count edge, const float* vectors,
                       std::span<float> sums) {
  for (Count first = 0; first < std::ssize(sums); first += edge) {
    for (Count row = 0; row < edge; ++row) {
      const float* weights = block + row * edge;
      sums[first + row] += std::inner_product(weights, weights + edge, vectors + first, 0.0F);
    }
  }
}

class StaticProductVertex final : public Vertex {
 public:
  explicit StaticProductVertex(StaticProductTask task) : m_task(std::move(task)) {}

  Codelet codelet() const override {
    return {"static sparse product", kernel().block, kernel().data, kernel().data};
  }

  Bytes state_bytes() const override {
    constexpr Count four_pointers_and_two_counts = 20;
    return Bytes(four_pointers_and_two_counts);
  }

  void for_each_operand(const OperandVisitor& visit) const override {
    visit(m_task.meta_info, Access::Read);
    visit(m_task.values, Access::Read);
    visit(m_task.dense, Access::Read);
    visit(m_task.partials, Access::Write);
  }

  Work work(const WorkContext& context) const override {
    const std::vector<Count>& row_sizes = m_task.row_sizes;
    const std::vector<Count> starts = row_starts_of(row_sizes);
    WorkPhase product = supervisor_work(std::ssize(row_sizes), starts.back());
    for (const auto& [rows, batch] :
         worker_shares(kernel(), row_sizes, m_task.format.batch, context.workers)) {
      const Count entries = starts[rows.end] - starts[rows.begin];
      product.workers.push_back({1, {worker_work(rows.size(), entries, batch.size())}});
    }
    if (kernel().clears_partials()) {
      return {.phases = {clearing(bytes_of(kernel().data, m_task.partials.run), context.workers),
                         product}};
    }
    return {.phases = {product}};
  }

  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    const StaticMetaInfo info = stored_meta_info(memory);
    const std::vector<Count> starts = row_starts_of(info.row_sizes);
    const std::vector<float> values = floats_in(memory, m_task.values);
    const std::vector<float> dense = floats_in(memory, m_task.dense);
    const Count edge = kernel().block;
    const Count line = m_task.format.batch * edge;
    for (const auto& [rows, batch] : info.shares) {
      for (Count row = rows.begin; row < rows.end; ++row) {
        std::vector<float> sums(batch.size() * edge);
        for (Count entry = starts[row]; entry < starts[row + 1]; ++entry) {
          add_block_product(&values.at(entry * edge * edge), edge,
                            &dense.at(info.columns[entry] * line + batch.begin * edge), sums);
        }
        memory[m_task.partials.variable].set(
            m_task.partials.offset + row * line + batch.begin * edge, sums);
      }
    }
  }

 private:
  const StaticKernel& kernel() const { return m_task.format.kernel; }

  StaticMetaInfo stored_meta_info(TileMemory& memory) const {
    const Region& region = m_task.meta_info;
    const std::span<const std::byte> bytes =
        memory[region.variable].bytes(region.offset, region.run);
    MetaWords words(region.run);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    return m_task.format.decode(words);
  }

  /// The supervisor's work. With blocks, it loads each into the matrix unit while the workers wait.
  WorkPhase supervisor_work(Count rows, Count entries) const {
    if (kernel().block == 1) {
      return {.supervisor = starting_workers};
    }
    return {.supervisor = Cycles(StaticKernel::block_supervisor_loop.cycles(rows, entries)),
            .supervisor_loaded = bytes_of(kernel().data, m_task.values.run).count()};
  }

  Block worker_work(Count rows, Count entries, Count batch) const {
    const Count streaming = entries * kernel().streaming_cycles(batch);
    Block block{.overhead = kernel().worker_loop(batch).cycles(rows, entries) - streaming,
                .demand = {.loaded = streaming * vector_word_bytes}};
    if (kernel().block == 1) {
      block.demand.arithmetic = block.demand.loaded;
      block.demand.untimed.flops = block.demand.loaded / size_of(kernel().data);
    } else {
      block.demand.matrix_macs = m_task.values.run * batch;
      block.demand.matrix_mode = kernel().matrix_mode();
    }
    return block;
  }

  StaticProductTask m_task;
};

}  // namespace

std::unique_ptr<Vertex> make_vertex(StaticProductTask task) {
  return std::make_unique<StaticProductVertex>(std::move(task));
}

}  // namespace tilesim::kernels
