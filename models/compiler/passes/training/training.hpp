#pragma once

#include <functional>

#include "models/compiler/ir/source.hpp"
#include "models/compiler/passes/settings.hpp"

namespace tilesim::compiler {

/// The sum of a weight's gradients on one chip of one replica, over all the micro-batches.
struct LocalGradient {
  Count chip = 0;
  ValueId value{};  ///< An accumulator, or an op's result if the step needs none.
};

struct TrainedWeight {
  ValueId value{};
  Count output = 0;  ///< The number of the output that shows the trained weight.
  std::vector<LocalGradient> gradients{};
};

/// What a training step trains. The reader gives the loss and the weights, and the passes the rest.
struct Training {
  Count loss_output = 0;
  std::vector<TrainedWeight> weights{};
  /// The tensors that training adds: accumulators, optimiser state and constants. They are numbered
  /// after the workload's tensors.
  std::vector<Source> sources{};
  /// The factor that turns the sum of a weight's gradients over a step into the gradient of the
  /// mean loss.
  double gradient_factor = 1;

  std::vector<ValueId> weight_values() const;
};

/// For each value, whether it is or depends on a tensor for which `is_source` holds.
std::vector<bool> values_depending_on(const Graph& graph,
                                      const std::function<bool(ValueId)>& is_source);

/// For each value, whether it has a gradient. It does if it lies on a path of floating values from
/// one of the weights to the loss.
std::vector<bool> active_values(const Graph& graph, std::span<const ValueId> weights, ValueId loss);

// The passes that turn a forward pass into a training step, in the order in which they run.

/// Gives each dropout the number of its micro-batch and a key, from which it draws its mask.
Graph seed_dropouts(Graph graph, const RunSettings& run);

/// Adds the backward pass, with any recomputation, and the sums of the weights' gradients.
Graph differentiate(Graph graph, const RunSettings& run);

/// Adds the update: the reduction of the gradients over the replicas, and the optimiser. Weights
/// are updated in batches whose working memory stays near `batch_bytes`.
Graph add_optimiser(Graph graph, const RunSettings& run, Bytes batch_bytes);

/// Adds the rings in which a pipeline's forward values wait for its backward stages.
Graph add_stashes(Graph graph, const TrainSettings& train);

/// Sets the lag of the update's ops, so that they run in the turn after the last micro-batch ends.
Graph time_update(Graph graph, const RunSettings& run);

/// The training step in its plainest form, for the reference evaluator. It runs on one chip, and
/// nothing is sliced, recomputed, shared, sharded or remote.
Graph plain_training_step(Graph graph, RunSettings run);

}  // namespace tilesim::compiler
