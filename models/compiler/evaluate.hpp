#pragma once

#include <map>

#include "models/compiler/workload.hpp"

namespace tilesim::compiler {

/// One of something for each replica. Replicas that hold the same may share it.
template <class Item>
using PerReplica = std::vector<std::shared_ptr<const Item>>;

/// A value as the reference computes it, beside a twin that had a rounding's noise added at each
/// op.
struct EvaluatedValue {
  Reference plain;
  Array noisy;
  double spread = 0;  ///< How far the noise of its inputs moved it.
};

/// What earlier micro-batches have left.
struct ReferenceState {
  Count micro_batches_done = 0;
  /// By tensor, and by its copy for a request in flight. Those not yet updated are missing.
  std::map<std::pair<Count, Count>, PerReplica<EvaluatedValue>> updated{};
  std::optional<Graph> training_step{};
};

/// The plain reference for each output in one micro-batch, given the values of each source. It
/// reads and advances `state`. A training step's last micro-batch includes the update.
std::vector<PerReplica<Reference>> evaluate(const Workload& workload,
                                            std::span<const PerReplica<Array>> sources,
                                            ReferenceState& state);

/// Whether one step's values depend on the steps before it.
bool has_state(const Workload& workload);

}  // namespace tilesim::compiler
