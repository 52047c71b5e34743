#include "models/compiler/ir/graph.hpp"

#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

namespace tilesim::compiler {
namespace {

TaskKind kind_of_copy(const Value& input, const Value& result) {
  using enum TaskKind;
  if (result.slots > 0 || input.slots > 0) {
    return result.slots > 0 ? Stash : Restore;
  }
  // A copy within one place either writes out an expansion, or saves state before it is
  // overwritten.
  if (result.place == input.place && !result.is_carried) {
    return input.needs_relayout ? Expansion : Update;
  }
  if (input.place.tiles == TileGroup::Io) {
    return ToCompute;
  }
  return result.place.tiles == TileGroup::Io ? ToIo : ChipCopy;
}

}  // namespace

void Op::set_lag(Count turns) {
  lag = turns;
  for (Count i = 0; i < std::ssize(transfers.descriptors()); ++i) {
    transfers[i].lag = turns;
  }
}

std::vector<ValueId> Op::aliased_inputs(std::size_t result) const {
  if (category == OpCategory::Transfer) {
    const std::optional<Count> input = transfers.aliased_input(static_cast<Count>(result));
    return input ? std::vector{inputs[*input]} : std::vector<ValueId>{};
  }
  if (category == OpCategory::Update) {
    return {inputs.front()};
  }
  return is_view ? inputs : std::vector<ValueId>{};
}

std::vector<ValueId> Op::modified_inputs() const {
  if (category == OpCategory::Update) {
    return {inputs.front()};
  }
  std::vector<ValueId> modified;
  for (Count i = 0; category == OpCategory::Transfer && i < std::ssize(inputs); ++i) {
    if (transfers.modifies(i)) {
      modified.push_back(inputs[i]);
    }
  }
  return modified;
}

ValueId Graph::add(Value value) {
  values.push_back(std::move(value));
  return id_at<ValueId>(std::ssize(values) - 1);
}

OpId Graph::add(Op op) {
  const auto id = id_at<OpId>(std::ssize(ops));
  for (const ValueId result : op.results) {
    (*this)[result].producer = id;
  }
  ops.push_back(std::move(op));
  return id;
}

std::vector<Count> Graph::use_counts() const {
  std::vector<Count> counts(values.size());
  for (const Op& op : ops) {
    for (const ValueId input : op.inputs) {
      ++counts[index(input)];
    }
  }
  for (const Output& output : outputs) {
    ++counts[index(output.value)];
  }
  return counts;
}

std::vector<std::vector<OpId>> Graph::readers() const {
  std::vector<std::vector<OpId>> by_value(values.size());
  for (const OpId op : op_ids()) {
    for (const ValueId input : (*this)[op].inputs) {
      if (std::vector<OpId>& known = by_value[index(input)]; known.empty() || known.back() != op) {
        known.push_back(op);
      }
    }
  }
  return by_value;
}

std::vector<OpId> Graph::awaited_by(const Op& op) const {
  std::vector<OpId> earlier;
  for (const ValueId input : op.inputs) {
    if (const std::optional<OpId> producer = (*this)[input].producer) {
      earlier.push_back(*producer);
    }
  }
  earlier.insert(earlier.end(), op.after.begin(), op.after.end());
  return earlier;
}

std::vector<OpId> Graph::op_ids() const {
  std::vector<OpId> ids;
  ids.reserve(ops.size());
  for (Count op = 0; op < std::ssize(ops); ++op) {
    ids.push_back(id_at<OpId>(op));
  }
  return ids;
}

std::vector<ValueId> Graph::with_views(ValueId value,
                                       const std::vector<std::vector<OpId>>& readers) const {
  std::vector<ValueId> found{value};
  std::set<OpId> seen;
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const OpId reader : readers[index(found[i])]) {
      if ((*this)[reader].is_view && seen.insert(reader).second) {
        std::ranges::copy((*this)[reader].results, std::back_inserter(found));
      }
    }
  }
  return found;
}

std::vector<SharedOperation> Graph::distinct_operations() const {
  std::set<const Operation*> seen;
  std::vector<SharedOperation> operations;
  for (const Op& op : ops) {
    if (op.operation && seen.insert(op.operation.get()).second) {
      operations.push_back(op.operation);
    }
  }
  return operations;
}

TensorTypes Graph::types_of(std::span<const ValueId> ids) const {
  TensorTypes types;
  types.reserve(ids.size());
  for (const ValueId id : ids) {
    types.push_back((*this)[id].type);
  }
  return types;
}

const SourceTraits* Graph::traits_of(ValueId value) const {
  const std::optional<Portion>& portion = (*this)[value].portion;
  return portion ? &source_traits[portion->tensor] : nullptr;
}

bool Graph::is_input_data(ValueId value) const {
  const SourceTraits* traits = traits_of(value);
  return traits != nullptr && !traits->is_weight;
}

bool Graph::reads_input_data(const Op& op) const {
  return std::ranges::any_of(op.inputs, [&](ValueId input) { return is_input_data(input); });
}

SourceRole Graph::role_of(ValueId value) const {
  const SourceTraits* traits = traits_of(value);
  return traits != nullptr ? traits->role : SourceRole::Given;
}

std::vector<ValueId> Graph::first_aliases() const {
  std::map<std::pair<Count, Count>, ValueId> firsts;  // By tensor and chip.
  std::vector<ValueId> aliases;
  for (const Value& value : values) {
    const auto id = id_at<ValueId>(std::ssize(aliases));
    const bool may_share = role_of(id) != SourceRole::Given && !value.producer;
    if (may_share) {
      const std::pair tensor_and_chip(value.portion->tensor, value.place.chip);
      aliases.push_back(firsts.try_emplace(tensor_and_chip, id).first->second);
    } else {
      aliases.push_back(id);
    }
  }
  return aliases;
}

void require_unpacked_inputs(const Graph& graph, const Op& op) {
  for (const ValueId input : op.inputs) {
    const Value& value = graph[input];
    if (value.producer && graph[*value.producer].has_packed(input)) {
      throw InputError(
          fmt::format("'{}' lies in sparse buckets, and no op can read those", value.name),
          "make it an output, or give its layer use_dense: true");
    }
  }
}

Graph with_only(Graph graph, std::span<const OpId> kept) {
  std::vector<std::optional<OpId>> renamed(graph.ops.size());
  for (Count i = 0; i < std::ssize(kept); ++i) {
    renamed[index(kept[i])] = id_at<OpId>(i);
  }
  for (Value& value : graph.values) {
    value.producer.reset();
  }
  std::vector<Op> old = std::exchange(graph.ops, {});
  for (const OpId id : kept) {
    Op& op = old[index(id)];
    std::erase_if(op.after, [&](OpId earlier) { return !renamed[index(earlier)]; });
    for (OpId& earlier : op.after) {
      earlier = *renamed[index(earlier)];
    }
    op.tied_to = op.tied_to ? renamed[index(*op.tied_to)] : std::nullopt;
    graph.add(std::move(op));
  }
  return graph;
}

std::vector<Count> unit_of_each_op(const Graph& graph, std::span<const Unit> units) {
  std::vector<Count> unit_of(graph.ops.size());
  for (Count unit = 0; unit < std::ssize(units); ++unit) {
    for (const OpId op : units[unit]) {
      unit_of[index(op)] = unit;
    }
  }
  return unit_of;
}

TaskKind kind_of(const Graph& graph, const Op& op) {
  using enum TaskKind;
  if (op.category == OpCategory::Compute || op.category == OpCategory::Call) {
    if (op.operation && op.operation->across_replicas() != AcrossReplicas::No) {
      return Collective;
    }
    return op.is_view ? View : Compute;
  }
  if (op.category == OpCategory::Update) {
    return Update;
  }
  if (op.category == OpCategory::Copy) {
    return kind_of_copy(graph[op.inputs.front()], graph[op.results.front()]);
  }
  if (op.transfers.descriptors().size() > 1) {
    return MultiTransfer;
  }
  const bool loads = op.transfers[0].direction == Direction::In;
  if (op.transfers[0].medium == Medium::Host) {
    return loads ? HostLoad : HostStore;
  }
  return loads ? RemoteLoad : RemoteStore;
}

}  // namespace tilesim::compiler
