#pragma once

#include "models/compiler/builder/builder.hpp"
#include "models/compiler/ops/collective.hpp"
#include "models/compiler/planners/estimate.hpp"

/// Collectives pass shards round the ring of replicas, one step to the next replica at a time.
namespace tilesim::collectives {

using Kind = CollectiveKind;

struct Request {
  Kind kind{};
  TensorType input;
  TensorType result;
  Count replicas = 1;
  bool is_local = false;  ///< The input is equal on all replicas, so each can work alone.

  bool reduces() const { return kind != Kind::AllGather; }
  bool gathers() const { return kind != Kind::ReduceScatter; }
};

/// The whole tensor is a table with a row, or shard, for each replica. Its columns are dealt over
/// some tiles. What lies past the tensor's end is padding.
struct Plan {
  Request request;
  TileSet tiles;
  std::vector<Count> widths;  ///< By tile: its columns, padded to whole vectors.
  SharedLayout shard;         ///< Flat: what crosses a link in one round.
  SharedLayout input;
  SharedLayout result;

  /// Of one of the two halves of an all-reduce.
  Count rounds() const { return request.is_local ? 0 : request.replicas - 1; }
  Count compute_sets() const;
};

inline constexpr const char* reducing_phase = "reduce_scatter";
inline constexpr const char* gathering_phase = "all_gather";

Plan plan(const Request& request, TileSet tiles);

/// Each round is priced as a sync, one hop, and a shard at a link's rate. Kernels are not priced.
Estimate estimate(const Plan& plan, const Machine& machine);

/// `input` lies as the plan wants, with its padding written.
Tensor lower(const Plan& plan, const Tensor& input, StorageId storage, Builder& builder);

}  // namespace tilesim::collectives
