#pragma once

#include <map>

#include "models/compiler/planners/sparse/plan.hpp"
#include "models/compiler/planners/sparse/propagation.hpp"
#include "models/kernels/sparse/bucket_vertex.hpp"

namespace tilesim::compiler::sparse {

/// One variable for each bucket, indexed by the bucket's number.
using PerBucket = std::vector<VariableId>;

/// Tensors that propagation shifts together. They start in their original variables, and then
/// alternate between two buffers, since an exchange cannot overwrite what it is sending.
struct PropagationBuffers {
  std::array<std::vector<PerBucket>, 3> copies;  ///< The originals, and then the two buffers.
  Count current = 0;                             ///< The copy that holds the data now.

  explicit PropagationBuffers(std::vector<PerBucket> originals) : copies{std::move(originals)} {}
  const PerBucket& operator[](std::size_t item) const { return copies.at(current)[item]; }
};

/// Writes the steps of one pass. The propagation loops are unrolled into calls, so that the code of
/// each body is counted once however often it runs.
class LoopWriter {
 public:
  LoopWriter(const PassPlan& plan, Builder& builder);

  /// The default settings of a compute set: one bucket on each tile, and the result is not cleared.
  kernels::BucketJob job() const { return m_job; }

  /// Adds exchange buffers on the pass's tiles, of the same size and type as `others`.
  PerBucket like(const PerBucket& others, std::string_view role);
  PerBucket add_variables(ElementType type, Count elements, StorageId storage);
  /// Reorders variables that are indexed by tile.
  PerBucket from_tiles(std::span<const VariableId> by_tile) const;
  /// Buckets are stored on their tiles of the forward pass. If this pass has another mapping, they
  /// are copied to its tiles; otherwise they are returned as they are.
  PerBucket on_pass_tiles(std::span<const VariableId> stored, std::string_view role);

  struct Operands {
    const PerBucket& meta_info;
    const PerBucket& values;
    const PerBucket& by_row;
    const PerBucket& by_column;
  };
  void compute(const std::string& phase, Activity activity, kernels::BucketJob job,
               const Operands& operands);

  /// Calls the function of this name. On the first call, `body` writes its steps.
  void call(const std::string& name, const std::function<void()>& body,
            std::optional<Count> iteration = std::nullopt);

  /// Sends the buffers to the next partition along the step's axis, or to the previous one if
  /// `direction` is -1. Two control steps come first: the loop's test, and the buffer toggle.
  void shift(const std::string& phase, const std::string& name, PropagationBuffers& buffers,
             LoopStep step, Count direction = 1);

  /// Control steps: whether the loops run at all, and whether a distance along x has any entries.
  void test_entry();
  void test_bitmap();

 private:
  void test(kernels::LoopTest kind);

  const PassPlan& m_plan;
  const Geometry& m_geometry;
  Builder& m_builder;
  kernels::BucketJob m_job;
  std::map<std::string, FunctionId> m_functions;
};

}  // namespace tilesim::compiler::sparse
