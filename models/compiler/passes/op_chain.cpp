#include "models/compiler/passes/op_chain.hpp"

#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "models/compiler/passes/op_chain_training.hpp"
#include "models/compiler/schedule/order.hpp"

namespace tilesim::compiler {
namespace {

/// The first and the last position of some items in the chain.
struct ItemRange {
  Count first = INT64_MAX;
  Count last = -1;

  void include(Count item) {
    first = std::min(first, item);
    last = std::max(last, item);
  }
};

/// Sums amounts over ranges of items. Each cut gets the amounts of all the ranges that it would
/// divide.
class CutTotals {
 public:
  explicit CutTotals(const OpChain& chain) : m_changes(chain.size() + 1) {}

  void add(ItemRange range, Count amount = 1) {
    if (range.first < range.last) {
      m_changes[range.first + 1] += amount;
      m_changes[range.last + 1] -= amount;
    }
  }

  std::vector<Count> totals() && {
    std::partial_sum(m_changes.begin(), m_changes.end(), m_changes.begin());
    return std::move(m_changes);
  }

 private:
  std::vector<Count> m_changes;
};

void forbid_cuts(OpChain& chain, CutTotals divided) {
  const std::vector<Count> totals = std::move(divided).totals();
  for (std::size_t i = 0; i < chain.size(); ++i) {
    chain[i].cut.is_allowed = chain[i].cut.is_allowed && totals[i] == 0;
  }
}

bool stays_on_chip(const Graph& graph, ValueId value) {
  const SourceTraits* traits = graph.traits_of(value);
  return traits != nullptr && traits->location == Location::Chip;
}

/// For each unit, whether it depends on input data, and not on weights alone.
std::vector<bool> units_with_data(const Graph& graph, std::span<const Unit> units,
                                  std::span<const Count> unit_of) {
  std::vector<bool> has_data(units.size());
  const auto reads_data = [&](OpId op) { return graph.reads_input_data(graph[op]); };
  const auto passes_data_on = [&](Count earlier) -> bool { return has_data[earlier]; };
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    has_data[unit] = std::ranges::any_of(units[unit], reads_data) ||
                     std::ranges::any_of(items_before(units[unit], graph, unit_of), passes_data_on);
  }
  return has_data;
}

OpChain in_chain_order(const Graph& graph) {
  const std::vector<Unit> units = runnable_order(graph);
  const std::vector<Count> unit_of = unit_of_each_op(graph, units);
  const std::vector<bool> has_data = units_with_data(graph, units, unit_of);
  const Count count = std::ssize(units);

  // A unit with data keeps its place. Any other moves to the place of its first reader.
  std::vector<Count> needed_at(units.size(), count);
  for (Count unit = count - 1; unit >= 0; --unit) {
    if (has_data[unit] || needed_at[unit] == count) {
      needed_at[unit] = unit;
    }
    for (const Count earlier : items_before(units[unit], graph, unit_of)) {
      needed_at[earlier] = std::min(needed_at[earlier], needed_at[unit]);
    }
  }

  std::multimap<Count, ChainItem> by_need;
  for (Count unit = 0; unit < count; ++unit) {
    by_need.emplace(needed_at[unit], ChainItem{units[unit]});
  }
  OpChain chain;
  std::ranges::move(std::views::values(by_need), std::back_inserter(chain));
  return chain;
}

/// For each value, a lower bound on the bytes that it needs in addition to the tensors that stay on
/// the chip.
std::vector<Bytes> own_bytes_of_values(const OpChain& chain, const Graph& graph, Count slices) {
  std::vector<Bytes> bytes;
  for (Count i = 0; i < std::ssize(graph.values); ++i) {
    const auto id = id_at<ValueId>(i);
    const SourceTraits* traits = graph.traits_of(id);
    const Count parts = traits != nullptr && traits->is_weight ? 1 : slices;
    bytes.emplace_back(stays_on_chip(graph, id) ? 0 : graph[id].type.bytes().count() / parts);
  }
  for (const Output& output : graph.outputs) {
    if (output.state && output.location == Location::Chip) {
      bytes[index(output.value)] = Bytes(0);  // New state may be computed in place.
    }
  }
  for (const ChainItem& item : chain) {
    if (const Op& view = graph[item.ops.front()]; view.is_view) {
      Bytes viewed;
      std::ranges::for_each(view.inputs, [&](ValueId input) { viewed += bytes[index(input)]; });
      for (const ValueId result : view.results) {
        bytes[index(result)] = std::min(bytes[index(result)], viewed);
      }
    }
  }
  return bytes;
}

void add_working_bytes(OpChain& chain, const Graph& graph, Count slices) {
  const std::vector<Bytes> bytes = own_bytes_of_values(chain, graph, slices);
  const auto sum_over = [&](const std::vector<ValueId>& values) {
    Bytes sum;
    for (const ValueId value : std::set(values.begin(), values.end())) {
      sum += bytes[index(value)];
    }
    return sum;
  };
  for (ChainItem& item : chain) {
    for (const OpId op : item.ops) {
      item.working =
          std::max({item.working, sum_over(graph[op].inputs), sum_over(graph[op].results)});
    }
  }
}

/// Records each value as a resident of its readers' chips, or as bytes that cross the cuts on the
/// way to them.
void add_values(OpChain& chain, const Graph& graph, std::span<const Count> item_of) {
  const std::vector<std::vector<OpId>> readers = graph.readers();
  CutTotals crossing(chain);
  for (Count i = 0; i < std::ssize(graph.values); ++i) {
    const Value& value = graph.values[i];
    const SourceTraits* traits = graph.traits_of(id_at<ValueId>(i));
    std::set<Count> items;
    std::ranges::for_each(readers[i], [&](OpId op) { items.insert(item_of[index(op)]); });
    if (stays_on_chip(graph, id_at<ValueId>(i))) {
      add_resident_uses(chain, {value.type.bytes(), traits->is_per_request}, items);
    } else if (!items.empty() && (traits == nullptr || !traits->is_weight)) {
      const Count first = value.producer ? item_of[index(*value.producer)] : *items.begin();
      crossing.add({first, *items.rbegin()}, value.type.bytes().count());
    }
  }
  const std::vector<Count> totals = std::move(crossing).totals();
  for (std::size_t i = 0; i < chain.size(); ++i) {
    chain[i].cut.crossing = Bytes(totals[i]);
  }
}

/// The items of each repeat, by the name of the call and then by the number of the repeat.
using RepeatRanges = std::map<std::string_view, std::map<std::string_view, ItemRange>>;

/// Adds an op's item to each repeat that the op lies in. The repeats' numbers are found where its
/// family has a `*` and its name does not.
void include_in_repeats(RepeatRanges& calls, const Op& op, Count item) {
  const std::string_view name = op.name;
  std::size_t at = 0;
  for (std::size_t i = 0; i < op.family.size() && at < name.size(); ++i, ++at) {
    if (op.family[i] == '*' && name[at] != '*') {
      const std::string_view number = name.substr(at, name.find('/', at) - at);
      calls[name.substr(0, at)][number].include(item);
      at += number.size() - 1;
    }
  }
}

void count_repeats(OpChain& chain, const Graph& graph, std::span<const Count> item_of) {
  RepeatRanges calls;
  for (const OpId op : graph.op_ids()) {
    include_in_repeats(calls, graph[op], item_of[index(op)]);
  }
  CutTotals divided(chain);
  for (const auto& [call, repeats] : calls) {
    for (const auto& [number, range] : repeats) {
      divided.add(range, repeats.size() > 1 ? 1 : 0);
    }
  }
  const std::vector<Count> totals = std::move(divided).totals();
  for (std::size_t i = 0; i < chain.size(); ++i) {
    chain[i].cut.repeats = totals[i];
  }
}

/// Forbids cuts between the parts of one op. Also forbids a cut just after a view of a resident
/// tensor, since the tensor would then cross between chips in every step.
void keep_parts_together(OpChain& chain, const Graph& graph, std::span<const Count> item_of) {
  std::map<std::string_view, ItemRange> by_name;
  CutTotals divided(chain);
  for (const OpId id : graph.op_ids()) {
    const Op& op = graph[id];
    const Count item = item_of[index(id)];
    by_name[op.name].include(item);
    if (op.is_view && stays_on_chip(graph, op.inputs.front())) {
      divided.add({item, std::min(item + 1, std::ssize(chain) - 1)});
    }
  }
  for (const auto& [name, range] : by_name) {
    divided.add(range);
  }
  forbid_cuts(chain, std::move(divided));
}

}  // namespace

void add_resident_uses(OpChain& chain, const ResidentUse& use, const std::set<Count>& readers) {
  std::optional<Count> previous;
  for (const Count item : readers) {
    if (previous) {
      chain[*previous].residents.back().next_reader = item;
    }
    chain[item].residents.push_back({use.bytes, use.is_per_request, previous});
    previous = item;
  }
}

std::vector<Count> item_of_each_op(const OpChain& chain, const Graph& graph) {
  std::vector<Unit> units;
  std::ranges::transform(chain, std::back_inserter(units), &ChainItem::ops);
  return unit_of_each_op(graph, units);
}

std::vector<Count> items_before(const Unit& ops, const Graph& graph,
                                std::span<const Count> item_of) {
  std::vector<Count> items;
  for (const OpId op : ops) {
    for (const OpId earlier : graph.awaited_by(graph[op])) {
      items.push_back(item_of[index(earlier)]);
    }
  }
  return items;
}

OpChain chain_of(const Graph& graph, const RunSettings& run) {
  OpChain chain = in_chain_order(graph);
  const std::vector<Count> item_of = item_of_each_op(chain, graph);
  add_working_bytes(chain, graph, run.batch.factor);
  add_values(chain, graph, item_of);
  if (run.train) {
    add_training_bytes(chain, graph, run);
  }
  count_repeats(chain, graph, item_of);
  keep_parts_together(chain, graph, item_of);
  for (const Crowding& crowding : run.place.crowdings) {
    for (Count item = crowding.items.begin; item < crowding.items.end; ++item) {
      chain[item].crowding *= crowding.factor;
    }
  }
  return chain;
}

OpChain with_state_together(OpChain chain, const Graph& graph) {
  const std::vector<Count> item_of = item_of_each_op(chain, graph);
  const std::vector<std::vector<OpId>> readers = graph.readers();
  CutTotals divided(chain);
  for (const Output& update : graph.outputs) {
    // Trained weights need no such rule: training keeps their copies on several chips equal.
    if (!update.state || graph.role_of(*update.state) == SourceRole::TrainedWeight) {
      continue;
    }
    // If the new value is not an op's result, it is copied in the first stage.
    const std::optional<OpId> writer = graph[update.value].producer;
    ItemRange range;
    range.include(writer ? item_of[index(*writer)] : 0);
    for (const ValueId value : graph.with_views(*update.state, readers)) {
      std::ranges::for_each(readers[index(value)],
                            [&](OpId op) { range.include(item_of[index(op)]); });
    }
    divided.add(range);
  }
  forbid_cuts(chain, std::move(divided));
  return chain;
}

}  // namespace tilesim::compiler
