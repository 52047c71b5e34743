#pragma once

#include "models/schedule/catalogue.hpp"
#include "models/schedule/settings.hpp"

/// The passes from a workload's graph to what one step runs, in their order. Each is in the file of
/// its name, and throws an InputError for a setting that it cannot honour.
namespace tilesim {

/// Gives each op a context: the one that it asks for, or else that of its inputs or its readers.
Graph placed(Graph graph, const RunSettings& run);

/// Drops the ops that lead to no output and no side effect. An op's parts stay or go together.
Graph pruned(Graph graph);

/// Turns each op that can run on slices of its batch into one clone per slice.
Graph serialised(Graph graph, const BatchSerialisation& batch, Catalogue& catalogue);

/// Adds a load for each tensor that is not on the chip, and a store for each such output.
Graph streamed(Graph graph, const RunSettings& run, const Machine& machine);

/// A sharded weight is loaded as one flat share per replica, and all-gathered.
Graph sharded(Graph graph, Count replicas, Catalogue& catalogue);

/// Cuts the remote transfers that are too large for one transfer, or for the IO tiles.
Graph in_pieces(Graph graph, const RunSettings& run, const Machine& machine, Catalogue& catalogue);

/// Adds the copies between the IO tiles and the compute tiles.
Graph through_io_tiles(Graph graph);

/// Adds the copies between chips and between pipeline stages. A stage lags by its number.
Graph across_chips(Graph graph);

/// Host loads run a step ahead of their readers, and host stores a step behind their writers.
Graph with_host_overlap(Graph graph);

/// Marks the values that are equal on all replicas, and lets collectives of those work locally.
Graph with_replica_equality(Graph graph, Count replicas, Catalogue& catalogue);

/// A graph, and the order of its ops.
struct Ordered {
  Graph graph;
  std::vector<Unit> order;
};

/// Gives every slice the order of slice 0, and in the overlapping modes interleaves the slices.
/// Ops that have no twins lose their slice number.
Ordered in_slice_order(Ordered base, const BatchSerialisation& batch);

/// Puts whatever writes a carried value after all that reads it, as the step loop needs.
Ordered staggered(Ordered ordered);

/// Joins neighbouring loads and stores into multi-exchanges.
Ordered merged(Ordered ordered);

}  // namespace tilesim
