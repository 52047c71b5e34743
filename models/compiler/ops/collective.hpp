#pragma once

#include "models/compiler/ops/operation_of.hpp"
#include "models/program/replica_group.hpp"

namespace tilesim::compiler {

enum class CollectiveKind : std::uint8_t { AllReduce, AllGather, ReduceScatter };

enum class CollectiveMethod : std::uint8_t { Auto, Ring, RingPair, MeetInMiddle, Direct };
inline constexpr auto collective_method_names =
    std::to_array<std::string_view>({"auto", "ring", "ring_pair", "meet_in_middle", "direct"});

struct CollectiveAttributes {
  CollectiveKind kind{};
  Count replicas = 1;  ///< The number of replicas in the whole run.
  ReplicaGroup group{.size = replicas};
  CollectiveMethod method = CollectiveMethod::Auto;
  /// The input is equal on all replicas, so each can compute the result without communication.
  bool is_local = false;
  /// For an all-gather of flat shards: the shape of the tensor that they were cut from.
  std::optional<Shape> unsharded_shape{};
  /// Each tile works on a block of rows and columns, and not on a range of flat elements. Weights
  /// are laid out in blocks, so they then move in few pieces. The tensor needs two axes or more.
  bool in_blocks = false;

  bool reduces() const { return kind != CollectiveKind::AllGather; }
  bool gathers() const { return kind != CollectiveKind::ReduceScatter; }
  bool operator==(const CollectiveAttributes&) const = default;
};

class Collective final : public OperationOf<Collective, CollectiveAttributes> {
 public:
  Collective(CollectiveAttributes given, TensorTypes inputs);

  std::string_view name() const override;
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  std::vector<Reference> evaluate_on(Count replica, Arrays of_all) const override;
  AcrossReplicas across_replicas() const override;
};

SharedOperation make_operation(const CollectiveAttributes& attributes, const TensorTypes& inputs);

/// The attributes of a collective, with or without casts. Null for any other operation.
const CollectiveAttributes* collective_attributes(const SharedOperation& operation);

/// The type of one replica's flat shard of a tensor. The last shards may end in padding.
TensorType shard_of(const TensorType& whole, Count replicas);

}  // namespace tilesim::compiler
