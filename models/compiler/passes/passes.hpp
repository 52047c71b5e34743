#pragma once

#include "models/compiler/ir/source.hpp"
#include "models/compiler/passes/settings.hpp"

/// The passes from a workload's graph to what one step runs, in their order. Each is in the file of
/// its name, and throws an InputError for a setting that it cannot honour.
namespace tilesim::compiler {

/// Chooses the plan of each sparse layer. That gives the types and values of the layer's own
/// weights, which are among the sources, and the type of its packed gradient. `machine` has only
/// the tiles that compute.
Graph plan_sparse_layers(Graph graph, std::span<Source> sources, const Machine& machine);

/// Gives each op a chip, phase and stage: those that the user states, or else those of its inputs
/// or its readers.
Graph place(Graph graph);

/// Drops the ops that lead to no output and no side effect. An op's parts stay or go together.
Graph prune(Graph graph);

/// A collective whose groups have one replica each becomes a view of its input.
Graph drop_lone_collectives(Graph graph);

/// Lets products and pointwise ops, which broadcast for nothing, read the tensor behind an
/// `expand`.
Graph fold_expansions(Graph graph);

/// Turns each op that can run on slices of its batch into one clone per slice.
Graph serialise_batch(Graph graph, const BatchSerialisation& batch);

/// Marks the views that repeat elements, so that their readers take copies. Adds the copy itself
/// where no plan would: for an output, a `concat`, and another chip or stage.
Graph copy_expansions(Graph graph);

/// Adds the ops that write each step's new state over the old, on every chip that reads it.
Graph add_updates(Graph graph);

/// Adds a load for each tensor that is not on the chip, and a store for each such output.
Graph add_transfers(Graph graph, const RunSettings& run, const Machine& machine);

/// A sharded weight is loaded as one flat share per replica, and all-gathered.
Graph shard_weights(Graph graph, Count replicas);

/// Cuts the remote transfers that are too large for one transfer, or for the IO tiles.
Graph split_transfers(Graph graph, const RunSettings& run, const Machine& machine);

/// Adds the copies between the IO tiles and the compute tiles.
Graph route_through_io_tiles(Graph graph);

/// Adds the copies between chips and between pipeline stages. A stage lags by its number.
Graph add_chip_copies(Graph graph);

/// Host loads run a step ahead of their readers, and host stores a step behind their writers.
Graph overlap_host(Graph graph);

/// Marks the values that are equal on all replicas, and lets collectives of those work locally.
Graph mark_replica_equality(Graph graph, Count replicas);

/// Makes an op that overwrites an input wait for all the other readers of that memory.
Graph order_overwrites(Graph graph);

/// A graph, and the order of its ops.
struct Ordered {
  Graph graph;
  std::vector<Unit> order;
};

/// Gives every slice the order of slice 0, and in the overlapping modes interleaves the slices.
/// An op with no counterpart in the other slices loses its slice number.
Ordered order_slices(Ordered base, const BatchSerialisation& batch);

/// Puts whatever writes a carried value after all that reads it, as the step loop needs.
Ordered order_carried_values(Ordered ordered);

/// A link carries this in about the time of a round's sync and latency.
inline constexpr Bytes largest_merged_shard{Count{32} * 1024};

/// Lets neighbouring small collectives of one kind share their rounds.
Ordered merge_collectives(Ordered ordered);

/// Joins neighbouring loads and stores into one op, which is the vendor's multi-exchange.
Ordered merge_transfers(Ordered ordered);

}  // namespace tilesim::compiler
