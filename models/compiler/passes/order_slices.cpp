#include <map>
#include <set>

#include "models/compiler/ir/dependencies.hpp"
#include "models/compiler/passes/passes.hpp"
#include "models/compiler/passes/slice_matching.hpp"

namespace tilesim::compiler {
namespace {

/// The units of one slice in one section, as positions in the base order.
using Chain = std::vector<Count>;

class SliceOrderer {
 public:
  SliceOrderer(const Ordered& base, const BatchSerialisation& batch,
               std::span<const SlicePosition> positions)
      : m_base(base),
        m_batch(batch),
        m_dependencies(dependencies_of(base.graph, base.order)),
        m_ranks(base.order.size()),
        m_followers(base.order.size()) {
    for (Count unit = 0; unit < std::ssize(base.order); ++unit) {
      const SlicePosition& own = positions[index(base.order[unit].front())];
      m_ranks[unit] = {own.section, op_of(unit).slice.value_or(batch.factor),
                       own.position.value_or(unit), unit};
      if (own.position) {
        m_chains[{own.section, *op_of(unit).slice}].push_back(unit);
      }
    }
  }

  std::vector<Unit> run() && {
    const bool overlaps = m_batch.schedule != SliceSchedule::Isomorphic;
    for (auto& [name, chain] : m_chains) {
      std::ranges::sort(chain, {}, [&](Count unit) { return m_ranks[unit]; });
      if (overlaps) {
        push_transfers_outwards(chain);
      }
      for (std::size_t i = 1; i < chain.size(); ++i) {
        m_followers[chain[i - 1]].push_back(chain[i]);
      }
      const auto earlier = m_chains.find({name.first, name.second - 1});
      if (overlaps && earlier != m_chains.end()) {
        interleave(earlier->second, chain);
      }
    }
    return sorted();
  }

 private:
  /// A unit's sort key: its section, slice and position, and then its own number.
  using Rank = std::array<Count, 4>;
  using Kinds = std::initializer_list<TaskKind>;
  using enum TaskKind;

  const Op& op_of(Count unit) const { return m_base.graph[m_base.order[unit].front()]; }

  bool is_among(Count unit, Kinds kinds) const {
    return std::ranges::count(kinds, kind_of(m_base.graph, op_of(unit))) > 0;
  }

  bool are_swappable(Count a, Count b) const {
    return !boost::edge(a, b, m_dependencies).second && !boost::edge(b, a, m_dependencies).second;
  }

  /// Moves each op of the kind `moved` towards the front. It stops at an op that it depends on, at
  /// one of its own kind, and at one of the `barriers`.
  void push_to_front(Chain& chain, TaskKind moved, Kinds barriers = {}) const {
    const auto can_pass = [&](Count unit, Count before) {
      return !is_among(before, {moved}) && !is_among(before, barriers) &&
             are_swappable(before, unit);
    };
    for (std::size_t start = 0; start < chain.size(); ++start) {
      if (!is_among(chain[start], {moved})) {
        continue;
      }
      for (std::size_t i = start; i > 0 && can_pass(chain[i], chain[i - 1]); --i) {
        std::swap(chain[i - 1], chain[i]);
      }
    }
  }

  void push_transfers_outwards(Chain& chain) const {
    push_to_front(chain, RemoteLoad);
    push_to_front(chain, ToCompute, {RemoteLoad});
    std::ranges::reverse(chain);
    push_to_front(chain, RemoteStore);
    push_to_front(chain, ToIo, {RemoteStore});
    std::ranges::reverse(chain);
  }

  /// Prefers that the later slice's input arrives before the earlier slice's output leaves. With
  /// `OverlapOnCompute`, its load also comes before the earlier slice's work.
  void interleave(const Chain& earlier, const Chain& later) {
    const auto prefer = [&](TaskKind last_of_later, const auto& is_first_of_earlier) {
      const auto before = std::find_if(later.rbegin(), later.rend(),
                                       [&](Count unit) { return is_among(unit, {last_of_later}); });
      const auto after = std::ranges::find_if(earlier, is_first_of_earlier);
      if (before != later.rend() && after != earlier.end()) {
        m_followers[*before].push_back(*after);
      }
    };
    prefer(ToCompute, [&](Count unit) { return is_among(unit, {ToIo}); });
    if (m_batch.schedule == SliceSchedule::OverlapOnCompute) {
      prefer(RemoteLoad, [&](Count unit) {
        return !is_among(unit, {RemoteLoad, ToCompute, ToIo, RemoteStore});
      });
    }
  }

  /// The final order, by Kahn's algorithm on the ranks. A preference gives way only where it would
  /// deadlock.
  std::vector<Unit> sorted() const {
    std::vector<Count> needs(m_ranks.size());
    std::vector<Count> leaders(m_ranks.size());
    for (Count unit = 0; unit < std::ssize(m_ranks); ++unit) {
      needs[unit] = static_cast<Count>(boost::in_degree(unit, m_dependencies));
      std::ranges::for_each(m_followers[unit], [&](Count next) { ++leaders[next]; });
    }
    // Ready units, sorted by whether they would rather wait and then by rank.
    std::set<std::pair<bool, Rank>> ready;
    const auto offer = [&](Count unit) {
      if (needs[unit] == 0) {
        ready.erase({true, m_ranks[unit]});
        ready.emplace(leaders[unit] > 0, m_ranks[unit]);
      }
    };
    for (Count unit = 0; unit < std::ssize(m_ranks); ++unit) {
      offer(unit);
    }
    std::vector<Unit> order;
    while (!ready.empty()) {
      const Count unit = ready.extract(ready.begin()).value().second.back();
      order.push_back(m_base.order[unit]);
      needs[unit] = -1;
      for (const Count next : m_followers[unit]) {
        --leaders[next];
        offer(next);
      }
      for (const auto next :
           boost::make_iterator_range(boost::adjacent_vertices(unit, m_dependencies))) {
        --needs[next];
        offer(static_cast<Count>(next));
      }
    }
    return order;
  }

  const Ordered& m_base;
  const BatchSerialisation& m_batch;
  Dependencies m_dependencies;
  std::vector<Rank> m_ranks;  ///< For each unit, its sort key.
  /// For each unit, those that should follow it if they can.
  std::vector<std::vector<Count>> m_followers;
  std::map<std::pair<Count, Count>, Chain> m_chains;  ///< By section and slice.
};

}  // namespace

Ordered order_slices(Ordered base, const BatchSerialisation& batch) {
  if (batch.schedule == SliceSchedule::Scheduler) {
    return base;
  }
  const std::vector<SlicePosition> positions = match_slices(base.graph, base.order, batch.factor);
  for (std::size_t op = 0; op < positions.size(); ++op) {
    if (!positions[op].position) {
      base.graph.ops[op].slice.reset();
    }
  }
  base.order = SliceOrderer(base, batch, positions).run();
  return base;
}

}  // namespace tilesim::compiler
