#pragma once

#include "models/compiler/ir/source.hpp"
#include "models/compiler/passes/settings.hpp"

/// The passes that turn a workload's graph into what one step runs, in the order in which they run.
/// Each is defined in the file of its name, and throws an InputError for a setting that it cannot
/// honour.
namespace tilesim::compiler {

/// Chooses the plan of each sparse layer. That gives the types and values of the layer's own
/// weights, which are among the sources, and the type of its packed gradient. `machine` has only
/// the tiles that compute.
Graph plan_sparse_layers(Graph graph, std::span<Source> sources, const Machine& machine);

/// Gives each op a chip, an execution phase and a stage. Where the user states none, the op follows
/// its inputs or its readers.
Graph place(Graph graph);

/// Removes the ops that lead to no output and no side effect. The parts of one op are kept or
/// removed together.
Graph prune(Graph graph);

/// Replaces each collective whose groups have only one replica by a view of its input.
Graph drop_lone_collectives(Graph graph);

/// Lets products and pointwise ops read the source of an `expand` directly, since they can
/// broadcast it at no cost.
Graph fold_expansions(Graph graph);

/// Turns each op that can run on slices of its batch into one clone per slice.
Graph serialise_batch(Graph graph, const BatchSerialisation& batch);

/// Marks the views that repeat elements, so that their readers' plans copy them. Adds an explicit
/// copy where no plan would make one: for an output, a `concat`, or a reader on another chip or
/// stage.
Graph copy_expansions(Graph graph);

/// Adds the ops that write each step's new state over the old, on every chip that reads it.
Graph add_updates(Graph graph);

/// Adds a load for each tensor that is not on the chip, and a store for each such output.
Graph add_transfers(Graph graph, const RunSettings& run, const Machine& machine);

/// Turns the load of each sharded weight into the load of one flat shard per replica, and an
/// all-gather.
Graph shard_weights(Graph graph, Count replicas);

/// Cuts the remote transfers that are too large for one transfer, or for the IO tiles.
Graph split_transfers(Graph graph, const RunSettings& run, const Machine& machine);

/// Adds the copies between the IO tiles and the compute tiles.
Graph route_through_io_tiles(Graph graph);

/// Adds the copies between chips and between pipeline stages, and sets each op's lag to its stage.
Graph add_chip_copies(Graph graph);

/// Makes host loads run one turn ahead of their readers, and host stores one turn behind their
/// writers.
Graph overlap_host(Graph graph);

/// Marks the values that are equal on all replicas. A collective of such a value then needs no
/// communication.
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

/// Moves each op that writes a carried value after all its readers, which must still see the
/// previous turn's value.
Ordered order_carried_values(Ordered ordered);

/// The largest shard of a collective that is merged with others. A link carries it in about the
/// time of a round's sync and latency.
inline constexpr Bytes largest_merged_shard{Count{32} * 1024};

/// Lets neighbouring small collectives of one kind share their rounds.
Ordered merge_collectives(Ordered ordered);

/// Joins neighbouring loads and stores into one op, which is the vendor's multi-exchange.
Ordered merge_transfers(Ordered ordered);

}  // namespace tilesim::compiler
