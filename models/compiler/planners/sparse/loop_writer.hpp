#pragma once

#include <map>

#include "models/compiler/planners/sparse/itinerary.hpp"
#include "models/compiler/planners/sparse/plan.hpp"
#include "models/kernels/sparse/bucket_vertex.hpp"

namespace tilesim::sparse {

/// One variable beside each bucket, by its number.
using PerBucket = std::vector<VariableId>;

/// Data that travel round the rings together: at home first, and then in two buffers by turns.
struct Cargo {
  std::array<std::vector<PerBucket>, 3> places;
  Count place = 0;

  explicit Cargo(std::vector<PerBucket> home) : places{std::move(home)} {}
  const PerBucket& operator[](std::size_t item) const { return places.at(place)[item]; }
};

/// Writes the steps of one pass. The propagation loops are unrolled into calls, so that the code of
/// each body is counted once however often it runs.
class LoopWriter {
 public:
  LoopWriter(const PassPlan& plan, Builder& builder);

  /// The job of a compute set that works on one bucket a tile, and clears nothing.
  BucketJob job() const { return m_job; }

  /// New variables of the sizes and types of some others, on the pass's tiles.
  PerBucket like(const PerBucket& others, std::string_view role);
  PerBucket add_variables(ElementType type, Count elements, StorageId storage);
  PerBucket from_tiles(std::span<const VariableId> by_tile) const;

  struct Operands {
    const PerBucket& meta_info;
    const PerBucket& values;
    const PerBucket& by_row;
    const PerBucket& by_column;
  };
  void compute(const std::string& phase, Activity activity, BucketJob job,
               const Operands& operands);

  /// Runs `body` as a function that is written once for each name.
  void call(const std::string& name, const std::function<void()>& body,
            std::optional<Count> iteration = std::nullopt);

  /// Sends a cargo to the next tile of a ring, or with a direction of -1 to the one before. Its
  /// loop's test and the choice of buffer come first.
  void shift(const std::string& phase, const std::string& name, Cargo& cargo, Move move,
             Count direction = 1);

  /// The tests that decide whether the loops run at all, and whether an x distance is visited.
  void test_entry();
  void test_bitmap();

 private:
  void test(LoopTest kind);

  const PassPlan& m_plan;
  const Geometry& m_geometry;
  Builder& m_builder;
  BucketJob m_job;
  std::map<std::string, FunctionId> m_functions;
};

using Visits = std::function<BucketVisit(Count, Count)>;

/// What a tile has before it at each compute of an itinerary, when the one or the other travel.
Visits travelling_buckets(const Geometry& geometry, const Itinerary& itinerary);
Visits travelling_inputs(const Geometry& geometry, const Itinerary& itinerary);

}  // namespace tilesim::sparse
