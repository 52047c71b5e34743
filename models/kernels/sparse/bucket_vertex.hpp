#pragma once

#include <functional>
#include <memory>

#include "models/kernels/sparse/loops.hpp"
#include "models/kernels/sparse/meta_info.hpp"
#include "models/program/keyed_vertex.hpp"

namespace tilesim::kernels {

/// What a tile works on in one iteration of the propagation loops.
struct BucketVisit {
  static constexpr Count no_cell = -1;  ///< Matches no subgroup, so the tile skips them all.

  Count cell = 0;          ///< The cell of the matrix whose dense operands the tile has.
  Count first_bucket = 0;  ///< The number of the first bucket that the tile has.
};

/// What the vertices of one compute set have in common.
struct BucketJob {
  SparseKernel kernel;
  MetaFormat format;
  Count batch = 0;
  Count buckets = 1;  ///< The number of buckets that lie end to end in a tile's variables.
  Count bucket_values = 0;
  Count bucket_words = 0;
  Count rows = 0;  ///< The size of a cell of the matrix, in elements.
  Count columns = 0;
  bool clears = false;  ///< The result starts from zero.

  /// A copy of each bucket's meta-info. Timing reads this, since a run without values has no tile
  /// memory.
  std::shared_ptr<const std::vector<MetaWords>> meta_info;
  /// Gives the visit for a task's `position` and an iteration.
  std::function<BucketVisit(Count, Count)> visit;
  /// Optional names for the work of those visits, with which a long propagation is timed quickly.
  WorkKeys work_keys{};

  Count batch_grain() const { return batch / format.batch_grains; }
};

/// One tile's work on its buckets: a sparse-dense product, or the gradient of the values. `by_row`
/// holds a vector over the batch for each row of the cell, and `by_column` one for each column. For
/// GradWAmpBlock they are ordered by block, batch grain, row and batch element.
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

/// The vertex's timing, and its arithmetic.
Work bucket_work(const BucketTask& task, const WorkContext& context);
void run_bucket(const BucketTask& task, TileMemory& memory, const WorkContext& context);

/// The control steps of propagation: toggling between the two buffers, and testing the bitmap of
/// overflow distances. A loop's exit test is taken to cost as much as a toggle.
enum class LoopTest : std::uint8_t { Toggle, Bitmap };

/// PopLibs's cycle estimates for its two control vertices.
constexpr Cycles supervisor_cycles(LoopTest test) {
  constexpr Cycles toggle{36};
  constexpr Cycles bitmap{48};
  return test == LoopTest::Toggle ? toggle : bitmap;
}

/// A control step, which runs on the supervisor. It reads `state`, and writes the one word `flag`.
struct LoopTestTask {
  VariableId state{};
  VariableId flag{};
  LoopTest test{};
};
std::unique_ptr<Vertex> make_vertex(const LoopTestTask& task);

}  // namespace tilesim::kernels
