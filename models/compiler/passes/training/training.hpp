#pragma once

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
  Count output = 0;  ///< The output that shows its trained values.
  std::vector<LocalGradient> gradients{};
};

/// What a training step trains. The reader gives the loss and the weights, and the passes the rest.
struct Training {
  Count loss_output = 0;
  std::vector<TrainedWeight> weights{};
  /// Accumulators, optimiser state and constants. Their numbers follow the workload's tensors'.
  std::vector<Source> sources{};
  /// Turns the sum of a weight's gradients, over the whole step, into the mean loss's gradient.
  double gradient_factor = 1;
};

/// By value: whether it lies on a way from one of the weights to the loss, along which every value
/// is floating. Only those values have gradients.
std::vector<bool> active_values(const Graph& graph, std::span<const ValueId> weights, ValueId loss);

// The passes that make a training step of a forward pass, in their order.

/// Gives each dropout the number of its micro-batch and a key, from which it draws its mask.
Graph seed_dropouts(Graph graph, const RunSettings& run);

/// Adds the backward pass, with any recomputation, and the sums of the weights' gradients.
Graph differentiate(Graph graph, const RunSettings& run);

/// Adds the update: the reduction of the gradients over the replicas, and the optimiser. Weights
/// are updated in batches whose working memory stays near `batch_bytes`.
Graph add_optimiser(Graph graph, const RunSettings& run, Bytes batch_bytes);

/// Adds the rings in which a pipeline's forward values wait for its backward stages.
Graph add_stashes(Graph graph, const TrainSettings& train);

/// Moves the update's ops to the turn after the last micro-batch's last.
Graph time_update(Graph graph, const RunSettings& run);

/// The same step in its plainest form, for the reference: on one chip, with nothing sliced,
/// recomputed, shared, sharded or remote.
Graph plain_training_step(Graph graph, RunSettings run);

}  // namespace tilesim::compiler
