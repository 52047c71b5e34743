#pragma once

#include <functional>
#include <memory>

#include "models/kernels/sparse/loops.hpp"
#include "models/kernels/sparse/meta_info.hpp"
#include "models/program/vertex.hpp"

namespace tilesim {

/// What a tile has before it in one iteration.
struct BucketVisit {
  Count cell = 0;          ///< That its dense operands are for.
  Count first_bucket = 0;  ///< That its variables hold.
};

/// What the vertices of one compute set have in common.
struct BucketJob {
  SparseKernel kernel;
  MetaFormat format;
  Count batch = 0;
  Count buckets = 1;  ///< That lie end to end in a tile's variables.
  Count bucket_values = 0;
  Count bucket_words = 0;
  Count rows = 0;  ///< Of a cell of the matrix, in elements.
  Count columns = 0;
  bool clears = false;  ///< The result starts from zero.

  /// Timing has no memory to read, so it reads the same words here, by bucket.
  std::shared_ptr<const std::vector<MetaWords>> meta_info;
  /// From a task's position and the iteration.
  std::function<BucketVisit(Count, Count)> visit;

  Count batch_grain() const { return batch / format.batch_grains; }
};

/// A product of a bucket, or the gradient of its values. The dense operands have a row of the batch
/// for each row, or each column, of the cell; GradWAmpBlock has them by block, grain, row and
/// element.
struct BucketTask {
  std::shared_ptr<const BucketJob> job;
  Count position = 0;
  VariableId meta_info{};
  VariableId values{};     ///< The result of a weight gradient.
  VariableId by_row{};     ///< The result of a forward pass.
  VariableId by_column{};  ///< The result of an input gradient.

  Region result() const;
};

/// A supervisor vertex. It scans the subgroups, and starts its workers on those of its cell.
std::unique_ptr<Vertex> make_vertex(BucketTask task);

/// The vertex's two halves.
Work bucket_work(const BucketTask& task, const WorkContext& context);
void run_bucket(const BucketTask& task, TileMemory& memory, const WorkContext& context);

/// A loop's own test is taken to be a toggle.
enum class LoopTest : std::uint8_t { Toggle, Bitmap };

/// The supervisor's instructions, as PopLibs counts those of its two vertices.
constexpr Cycles supervisor_cycles(LoopTest test) {
  constexpr Cycles toggle{36};
  constexpr Cycles bitmap{48};
  return test == LoopTest::Toggle ? toggle : bitmap;
}

/// The supervisor's part in a test of loop state: it reads `state`, and writes the one word `flag`.
struct LoopTestTask {
  VariableId state{};
  VariableId flag{};
  LoopTest test{};
};
std::unique_ptr<Vertex> make_vertex(const LoopTestTask& task);

}  // namespace tilesim
