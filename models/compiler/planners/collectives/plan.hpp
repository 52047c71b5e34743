#pragma once

#include "models/compiler/builder/builder.hpp"
#include "models/compiler/ops/collective.hpp"
#include "models/compiler/planners/estimate.hpp"

/// The collectives. Each passes shards round the ring of replicas, one hop in each round.
namespace tilesim::compiler::collectives {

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

/// How a collective is spread over tiles. The tensor is viewed as a table with one row (a shard)
/// per replica, whose columns are divided among tiles. Elements past the tensor's end are padding.
struct Plan {
  Request request;
  TileSet tiles;
  std::vector<Count> widths;  ///< By tile: its columns, padded to whole vectors.
  SharedLayout shard;         ///< The flat layout of one shard, which crosses a link in each round.
  SharedLayout input;
  SharedLayout result;

  /// The rounds of a reduce-scatter or an all-gather. An all-reduce runs one of each.
  Count rounds() const { return request.is_local ? 0 : request.replicas - 1; }
  Count compute_sets() const;
};

inline constexpr const char* reducing_phase = "reduce_scatter";
inline constexpr const char* gathering_phase = "all_gather";

Plan plan(const Request& request, TileSet tiles);

/// Each round is priced as a sync, one hop, a shard at the rate of a link or of the tiles' ports,
/// and the kernel that adds or files the shard.
Estimate estimate(const Plan& plan, const Machine& machine);

/// Emits the collective. `input` must have the plan's layout, with its padding written.
Tensor lower(const Plan& plan, const Tensor& input, StorageId storage, Builder& builder);

}  // namespace tilesim::compiler::collectives
