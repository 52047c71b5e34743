#include "models/compiler/ops/collective.hpp"
#include "models/compiler/ops/table.hpp"
#include "models/compiler/passes/passes.hpp"

namespace tilesim {
namespace {

/// The value becomes the result of an all-gather. Returns the shard that this reads.
ValueId gathered_from_shard(Graph& graph, ValueId whole, const Op& load, Count replicas,
                            Catalogue& catalogue, std::map<std::string, DefinitionId>& gathers) {
  const TensorType type = graph[whole].type;
  Value shard{.name = graph[whole].name,
              .type = shard_of(type, replicas),
              .producer = graph[whole].producer};
  shard.portion = {std::exchange(graph[whole].portion, {})->tensor, whole_box(shard.type.shape),
                   true};

  const auto [entry, is_new] = gathers.try_emplace(bracketed(type.shape) += name_of(type.element));
  if (is_new) {
    entry->second = catalogue.add({&op_kind("all_gather"), make_shard_gather(type, replicas)});
  }
  Op gather{load.name, load.family, load.origin};
  gather.inputs = {graph.add(std::move(shard))};
  gather.results = {whole};
  gather.definition = entry->second;
  gather.context = load.context;
  return graph[graph.add(std::move(gather))].inputs.front();
}

}  // namespace

Graph shard_weights(Graph graph, Count replicas, Catalogue& catalogue) {
  std::map<std::string, DefinitionId> gathers;  // By type.
  for (const OpId id : replicas > 1 ? graph.op_ids() : std::vector<OpId>{}) {
    Op op = graph[id];
    Count next = 0;
    for (const MultiExchange::ShardingGroup& group : op.exchange.sharding_groups()) {
      Descriptor& descriptor = op.exchange[next++];
      if (descriptor.direction == Direction::Out ||
          !graph.supplies[descriptor.portion.tensor].is_sharded) {
        continue;
      }
      for (const Count output : group.outputs) {
        ValueId& result = op.results[output];
        result = gathered_from_shard(graph, result, op, replicas, catalogue, gathers);
        descriptor.portion = *graph[result].portion;
        descriptor.is_uniform = false;
      }
    }
    graph[id] = std::move(op);
  }
  return graph;
}

}  // namespace tilesim
