#include <set>

#include "models/compiler/ops/collective.hpp"
#include "models/compiler/passes/passes.hpp"

namespace tilesim::compiler {
namespace {

/// The most shard bytes to merge. Beyond this a round's fixed costs are too small a share to be
/// worth larger buffers.
constexpr Bytes most_merged_shards{Count{1024} * 1024};

/// The bytes of an op's largest tensor, divided among the members of a group.
Bytes largest_shard(const Graph& graph, const Op& op, Count members) {
  Bytes largest;
  for (const std::vector<ValueId>* values : {&op.inputs, &op.results}) {
    for (const ValueId value : *values) {
      largest = std::max(largest, graph[value].type.bytes());
    }
  }
  return Bytes(ceil_div(largest.count(), members));
}

bool is_small_collective(const Graph& graph, const Op& op) {
  const CollectiveAttributes* collective = collective_attributes(op.operation);
  return collective != nullptr && !collective->is_local && collective->group.size > 1 &&
         largest_shard(graph, op, collective->group.size) <= largest_merged_shard;
}

bool can_share_rounds(const Op& one, const Op& other) {
  const auto key_of = [](const Op& op) {
    const CollectiveAttributes& collective = *collective_attributes(op.operation);
    return std::tuple(collective.kind, collective.group, collective.method, op.context, op.lag);
  };
  return key_of(one) == key_of(other);
}

/// Collectives that will run as one, and the ops that must wait for them.
class MergedCollective {
 public:
  MergedCollective(const Graph& graph, OpId first)
      : m_graph(graph), m_group_size(collective_attributes(graph[first].operation)->group.size) {
    join(first);
  }

  const Unit& members() const { return m_members; }
  bool holds_back(const Unit& unit) const { return m_held_back.contains(unit.front()); }

  /// Considers the next unit in the order, which joins, is held back or runs first. Returns false
  /// if no later collective can join. Only small ops are held back, so that merging costs little
  /// memory.
  bool pass(const Unit& unit) {
    const Op& op = m_graph[unit.front()];
    const bool waits = std::ranges::any_of(unit, [&](OpId id) { return must_wait(m_graph[id]); });
    if (collective_attributes(op.operation) != nullptr) {
      const bool joins = !waits && is_small_collective(m_graph, op) &&
                         can_share_rounds(op, m_graph[m_members.front()]) &&
                         m_shards < most_merged_shards;
      if (joins) {
        join(unit.front());
      }
      return joins;
    }
    if (waits) {
      m_held_back.insert(unit.begin(), unit.end());
    }
    return !waits || largest_shard(m_graph, op, m_group_size) <= largest_merged_shard;
  }

 private:
  void join(OpId id) {
    m_members.push_back(id);
    m_held_back.insert(id);
    m_shards += largest_shard(m_graph, m_graph[id], m_group_size);
  }

  bool must_wait(const Op& op) const {
    const auto is_held_back = [&](OpId id) { return m_held_back.contains(id); };
    const auto is_late = [&](ValueId input) {
      return m_graph[input].producer && is_held_back(*m_graph[input].producer);
    };
    return std::ranges::any_of(op.inputs, is_late) || std::ranges::any_of(op.after, is_held_back);
  }

  const Graph& m_graph;
  Count m_group_size;
  Unit m_members;
  std::set<OpId> m_held_back;  ///< The members, and the ops that depend on them.
  Bytes m_shards;
};

/// Merges the first unit of `rest`, a collective, with later ones. Appends to `order` all the units
/// up to the last that joined, and returns their number.
std::size_t append_merged(const Graph& graph, std::span<const Unit> rest,
                          std::vector<Unit>& order) {
  MergedCollective merged(graph, rest.front().front());
  std::size_t length = 1;
  for (std::size_t next = 1; next < rest.size() && merged.pass(rest[next]); ++next) {
    length = rest[next].front() == merged.members().back() ? next + 1 : length;
  }
  std::vector<Unit> waiting{merged.members()};
  for (const Unit& unit : rest.first(length)) {
    if (collective_attributes(graph[unit.front()].operation) == nullptr) {
      (merged.holds_back(unit) ? waiting : order).push_back(unit);
    }
  }
  order.insert(order.end(), waiting.begin(), waiting.end());
  return length;
}

}  // namespace

Ordered merge_collectives(Ordered ordered) {
  std::vector<Unit> order;
  for (std::span<const Unit> rest = ordered.order; !rest.empty();) {
    if (is_small_collective(ordered.graph, ordered.graph[rest.front().front()])) {
      rest = rest.subspan(append_merged(ordered.graph, rest, order));
    } else {
      order.push_back(rest.front());
      rest = rest.subspan(1);
    }
  }
  ordered.order = std::move(order);
  return ordered;
}

}  // namespace tilesim::compiler
