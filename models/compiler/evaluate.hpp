#pragma once

#include <map>

#include "models/compiler/workload.hpp"

namespace tilesim::compiler {

/// One item for each replica. Replicas whose items are equal may share one.
template <class Item>
using PerReplica = std::vector<std::shared_ptr<const Item>>;

/// A value as the reference computes it, and a second version that had rounding noise added at each
/// op.
struct EvaluatedValue {
  Reference plain;
  Array noisy;
  double spread = 0;  ///< The largest error that the noise of its inputs caused.
};

/// The state that earlier micro-batches have left.
struct ReferenceState {
  Count micro_batches_done = 0;
  /// The values of state, by tensor and by the number of its per-request copy. State that has not
  /// been updated yet is missing.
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
