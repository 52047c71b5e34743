#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "models/compiler/passes/io_budget.hpp"
#include "models/compiler/passes/passes.hpp"
#include "models/compiler/schedule/order.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

class TransferInserter {
 public:
  TransferInserter(const RunSettings& run, const Machine& machine)
      : m_run(run), m_machine(machine) {}

  Op load(const Graph& graph, ValueId id, const ExecutionContext& context) const {
    const Value& value = graph[id];
    const SourceTraits& traits = *graph.traits_of(id);
    const bool is_shared_weight =
        traits.location == Location::Remote && traits.is_equal_on_replicas() && !traits.is_state;
    Op op =
        transfer_for(value, traits.origin, context,
                     {.direction = Direction::In,
                      .medium = medium_of(traits.location),
                      .portion = *value.portion,
                      .is_uniform = traits.location == Location::Broadcast || is_shared_weight});
    op.results = {id};
    return op;
  }

  Op store(const Graph& graph, const Output& output) const {
    const Value& value = graph[output.value];
    const ExecutionContext context =
        value.producer ? graph[*value.producer].context : ExecutionContext{};
    Op op = transfer_for(value, output.origin, context,
                         {.direction = Direction::Out,
                          .medium = medium_of(output.location),
                          .portion = output.portion,
                          .inputs = 1});
    op.inputs = {output.value};
    if (output.state) {
      op.transfers[0].state = graph[*output.state].portion->tensor;
    }
    return op;
  }

 private:
  static Medium medium_of(Location location) {
    return location == Location::Remote ? Medium::Remote : Medium::Host;
  }

  void check(const Value& value, const Origin& origin, Medium medium) const {
    if (medium == Medium::Remote && m_machine.remote.bandwidth == BytesPerSecond(0)) {
      throw InputError(
          origin,
          fmt::format("'{}' needs remote memory, and {} has none", value.name, m_machine.name),
          "use chip or host as its location, or set machine.remote.bandwidth")
          .as_capacity_error();
    }
    const Count bytes = value.type.bytes().count();
    const Count limit = m_machine.host.largest_transfer.count();
    if (medium == Medium::Host && bytes > limit) {
      throw InputError(
          origin,
          fmt::format("the host stream '{}' needs {} bytes a step, and its buffer has {}",
                      value.name, with_commas(bytes), with_commas(limit)),
          fmt::format("split its batch over {} times the steps, use remote memory, or "
                      "raise machine.host.largest_transfer",
                      with_commas(ceil_div(bytes, limit))))
          .as_capacity_error();
    }
  }

  Op transfer_for(const Value& value, const Origin& origin, const ExecutionContext& context,
                  Descriptor descriptor) const {
    check(value, origin, descriptor.medium);
    // A host stream cannot be split. So one that is too large for the IO tiles goes straight to the
    // compute tiles, unless it must overlap with their work.
    const bool bypasses_io = descriptor.medium == Medium::Host && !m_run.overlaps_host() &&
                             value.type.bytes() > io_budget(m_run, m_machine);
    const bool on_io = m_run.io_tiles > 0 && !bypasses_io;
    descriptor.place = {context.chip, on_io ? TileGroup::Io : TileGroup::Compute};

    Op op{value.name, value.name, origin};
    op.category = OpCategory::Transfer;
    op.context = context;
    op.slice = value.slice;
    if (context.role == OpRole::Update) {
      // These priorities put all the loads of a batch of weights first and all its stores last, so
      // that they merge.
      op.priority = descriptor.direction == Direction::In ? 1 : -1;
    }
    op.signature =
        fmt::format("transfer {} {}", index(descriptor.direction), descriptor.portion.tensor);
    op.transfers.add(std::move(descriptor));
    return op;
  }

  const RunSettings& m_run;
  const Machine& m_machine;
};

/// Gives each stage that reads a remote weight its own value, and so its own load. Passing the
/// weight on would need a buffer in each stage in between. The backward pass also loads it again,
/// unless it is state that the forward pass has changed by then.
void separate_remote_weights(Graph& graph) {
  using Reader = std::pair<Count, bool>;  // A stage, and whether it reads the forward pass's load.
  std::map<ValueId, std::map<Reader, ValueId>> by_reader;
  for (Op& op : graph.ops) {
    for (ValueId& input : op.inputs) {
      const SourceTraits* traits = graph.traits_of(input);
      if (traits == nullptr || traits->location != Location::Remote || !traits->is_weight) {
        continue;
      }
      std::map<Reader, ValueId>& loaded = by_reader[input];
      const bool changes = traits->is_state && traits->role == SourceRole::Given;
      const Reader reader{op.context.stage, changes || op.context.role == OpRole::Forward};
      if (!loaded.contains(reader)) {
        loaded.emplace(reader, loaded.empty() ? input : graph.add(graph[input]));
      }
      input = loaded.at(reader);
    }
  }
}

bool runs_earlier(const ExecutionContext& a, const ExecutionContext& b) {
  return a.execution_phase < b.execution_phase || a.stage < b.stage ||
         (a.role == OpRole::Forward && b.role != OpRole::Forward);
}

/// For each value, the context of its earliest reader.
std::vector<std::optional<ExecutionContext>> first_uses(const Graph& graph) {
  std::vector<std::optional<ExecutionContext>> uses(graph.values.size());
  for (const OpId id : runnable_ops(graph)) {
    const ExecutionContext& context = graph[id].context;
    for (const ValueId input : graph[id].inputs) {
      std::optional<ExecutionContext>& first = uses[index(input)];
      if (!first || runs_earlier(context, *first)) {
        first = context;
      }
    }
  }
  return uses;
}

/// The values that come from off the chip, in the order in which ops read them. Unread ones follow,
/// by name. So the order in which a workload declares its tensors has no effect on the loads.
std::vector<ValueId> values_to_load(const Graph& graph) {
  std::vector<Count> first_reads(graph.values.size(), INT64_MAX);
  Count reads = 0;
  for (const Op& op : graph.ops) {
    for (const ValueId input : op.inputs) {
      first_reads[index(input)] = std::min(first_reads[index(input)], reads++);
    }
  }
  std::vector<ValueId> values;
  for (Count i = 0; i < std::ssize(graph.values); ++i) {
    const SourceTraits* traits = graph.traits_of(id_at<ValueId>(i));
    if (traits != nullptr && traits->location != Location::Chip) {
      values.push_back(id_at<ValueId>(i));
    }
  }
  std::ranges::stable_sort(values, {}, [&](ValueId value) {
    return std::tie(first_reads[index(value)], graph[value].name);
  });
  return values;
}

/// Moves remote loads one execution phase earlier, where their chip is idle in that phase.
void preload(Graph& graph) {
  std::set<std::pair<Count, Count>> busy;  // Pairs of a chip and a phase.
  for (const Op& op : graph.ops) {
    busy.emplace(op.context.chip, op.context.execution_phase);
  }
  for (Op& op : graph.ops) {
    const Count before = op.context.execution_phase - 1;
    if (kind_of(graph, op) == TaskKind::RemoteLoad && !op.slice && before >= 0 &&
        op.context.role != OpRole::Update && !busy.contains({op.context.chip, before})) {
      op.context.execution_phase = before;
    }
  }
}

}  // namespace

Graph add_transfers(Graph graph, const RunSettings& run, const Machine& machine) {
  separate_remote_weights(graph);
  const TransferInserter inserter(run, machine);
  const std::vector<std::optional<ExecutionContext>> uses = first_uses(graph);
  for (const ValueId value : values_to_load(graph)) {
    graph[value].is_lasting = false;
    graph.add(inserter.load(graph, value, uses[index(value)].value_or(ExecutionContext{})));
  }
  preload(graph);
  for (const Output& output : std::exchange(graph.outputs, {})) {
    if (output.location == Location::Chip) {
      graph.outputs.push_back(output);
    } else {
      graph.add(inserter.store(graph, output));
    }
  }
  return graph;
}

}  // namespace tilesim::compiler
