#include <utility>

#include "models/compiler/ir/builder.hpp"
#include "models/compiler/ops/collective.hpp"
#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/passes/auxiliary_ops.hpp"
#include "models/compiler/passes/passes.hpp"

namespace tilesim::compiler {
namespace {

/// Makes `whole` the result of an all-gather, and returns the new shard that the all-gather reads.
ValueId gathered_from_shard(Graph& graph, ValueId whole, const Op& load, Count replicas,
                            ir::Builder& builder) {
  const TensorType type = graph[whole].type;
  Value shard{.name = graph[whole].name,
              .type = shard_of(type, replicas),
              .producer = graph[whole].producer};
  shard.portion = {std::exchange(graph[whole].portion, {})->tensor, whole_box(shard.type.shape),
                   true};

  Op gather{load.name, load.family, load.origin};
  gather.inputs = {builder.add_value(std::move(shard))};
  gather.results = {whole};
  gather.context = load.context;
  const CollectiveAttributes attributes{
      .kind = CollectiveKind::AllGather, .replicas = replicas, .unsharded_shape = type.shape};
  return graph[builder.add_op_with(std::move(gather), attributes)].inputs.front();
}

/// Makes a store write only this replica's shard of a trained weight. The weight is equal on all
/// replicas, so a reduce-scatter cuts out the shard with no communication. It also sums the
/// replicas' copies, so the weight is first divided by their number.
void store_own_shard(Graph& graph, Op& store, Count replicas, ir::Builder& builder) {
  using enum kernels::PointwiseFunction;
  const TensorType type = graph[store.inputs.front()].type;
  const auto apply = [&](const auto& attributes) {
    store.inputs = {add_auxiliary_op(builder, store, {"", store.inputs}, attributes)};
  };
  apply(ReshapeAttributes{{type.elements()}});
  apply(PointwiseAttributes{Affine, {1 / static_cast<double>(replicas), 0}, ElementType::Float});
  apply(CollectiveAttributes{.kind = CollectiveKind::ReduceScatter, .replicas = replicas});
  if (type.element != ElementType::Float) {
    apply(PointwiseAttributes{.function = Cast, .dtype = type.element});
  }
  Portion& portion = store.transfers[0].portion;
  portion = {portion.tensor, whole_box(shard_of(type, replicas).shape), true};
}

}  // namespace

Graph shard_weights(Graph graph, Count replicas) {
  ir::Builder builder(graph);
  for (const OpId id : replicas > 1 ? graph.op_ids() : std::vector<OpId>{}) {
    Op op = graph[id];
    Count next = 0;
    for (const MultiTransfer::ShardingGroup& group : op.transfers.sharding_groups()) {
      Descriptor& descriptor = op.transfers[next++];
      if (descriptor.direction == Direction::Out ||
          !graph.source_traits[descriptor.portion.tensor].is_sharded) {
        continue;
      }
      for (const Count output : group.outputs) {
        ValueId& result = op.results[output];
        result = gathered_from_shard(graph, result, op, replicas, builder);
        descriptor.portion = *graph[result].portion;
        descriptor.is_uniform = false;
      }
    }
    if (kind_of(graph, op) == TaskKind::RemoteStore && op.transfers[0].state &&
        graph.source_traits[*op.transfers[0].state].is_sharded) {
      store_own_shard(graph, op, replicas, builder);
    }
    graph[id] = std::move(op);
  }
  return graph;
}

}  // namespace tilesim::compiler
