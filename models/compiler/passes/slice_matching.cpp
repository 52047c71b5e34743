#include "models/compiler/passes/slice_matching.hpp"

#include <deque>
#include <map>
#include <ranges>
#include <set>

#include "models/compiler/passes/isomorphism.hpp"

namespace tilesim::compiler {
namespace {

class Matcher {
 public:
  Matcher(const Graph& graph, Count factor)
      : m_graph(graph),
        m_factor(factor),
        m_readers(graph.readers()),
        m_positions(graph.ops.size()),
        m_is_matched(graph.ops.size()) {}

  std::vector<SlicePosition> run(std::span<const Unit> order) && {
    find_sections(order);
    add_first_fronts();
    while (!m_fronts.empty()) {
      trace(m_fronts.extract(m_fronts.begin()).mapped());
    }
    for (std::size_t op = 0; op < m_positions.size(); ++op) {
      if (!m_is_matched[op]) {
        m_positions[op].position.reset();
      }
    }
    return std::move(m_positions);
  }

 private:
  /// Corresponding tensors, one for each slice, from which matching goes on to their readers or to
  /// their producers.
  struct Front {
    std::vector<ValueId> values;
    bool is_forward = false;

    auto operator<=>(const Front&) const = default;
  };

  void find_sections(std::span<const Unit> order) {
    Count section = -1;
    Count position = 0;
    bool is_closed = true;
    for (const Unit& unit : order) {
      const std::optional<Count> slice = m_graph[unit.front()].slice;
      section += slice == 0 && is_closed ? 1 : 0;
      is_closed = slice ? *slice > 0 : is_closed;
      for (const OpId op : unit) {
        m_positions[index(op)] = {section, slice == 0 ? std::optional(position++) : std::nullopt};
      }
    }
  }

  /// Adds the fronts from which matching starts. They lie where the slices end: at an op that needs
  /// them all, or at their stores.
  void add_first_fronts() {
    std::map<std::string_view, std::vector<ValueId>> stored;
    for (const Op& op : m_graph.ops) {
      if (!op.slice) {
        search_back(op);
      } else if (op.results.empty()) {
        stored[op.signature].push_back(op.inputs.front());
      }
    }
    for (auto& [signature, values] : stored) {
      std::ranges::sort(values, {}, [&](ValueId value) { return m_graph[value].slice; });
      add_front({values, true});
    }
  }

  /// Searches back from an unsliced op for one tensor in each slice whose producers are alike, and
  /// adds those as a front. Steps that change slice are tried first.
  void search_back(const Op& whole) {
    std::deque<std::pair<ValueId, Count>> queue;
    for (const ValueId input : whole.inputs) {
      queue.emplace_back(input, 1);
    }
    std::set<ValueId> seen;
    std::map<std::pair<ExecutionContext, std::string_view>, std::map<Count, ValueId>> found;
    while (!queue.empty()) {
      const auto [value, distance] = queue.front();
      queue.pop_front();
      const std::optional<OpId> id = m_graph[value].producer;
      if (!id || !m_graph[*id].slice || distance > 2 * m_factor || !seen.insert(value).second) {
        continue;
      }
      const Op& producer = m_graph[*id];
      std::map<Count, ValueId>& set = found[{producer.context, producer.signature}];
      set.emplace(*producer.slice, value);
      if (std::ssize(set) == m_factor) {
        Front front;
        std::ranges::copy(std::views::values(set), std::back_inserter(front.values));
        add_front(std::move(front));
        return;
      }
      for (const ValueId input : producer.inputs) {
        const bool changes_slice = m_graph[input].slice != producer.slice;
        queue.emplace(changes_slice ? queue.begin() : queue.end(), input, distance + 1);
      }
    }
  }

  std::vector<OpId> next_to(ValueId value, bool is_forward) const {
    const std::optional<OpId> producer = m_graph[value].producer;
    if (is_forward) {
      return m_readers[index(value)];
    }
    return producer ? std::vector{*producer} : std::vector<OpId>{};
  }

  /// Queues a front, if it has a value for each slice. Fronts with the fewest ops to choose among
  /// are traced first.
  void add_front(Front front) {
    bool is_whole = std::ssize(front.values) == m_factor;
    for (Count slice = 0; is_whole && slice < m_factor; ++slice) {
      is_whole = m_graph[front.values[slice]].slice == slice;
    }
    if (!is_whole) {
      return;
    }
    front.is_forward = front.is_forward || !m_graph[front.values.front()].producer;
    if (m_visited.insert(front).second) {
      const std::size_t choices = next_to(front.values.front(), front.is_forward).size();
      m_fronts.emplace(choices, std::move(front));
    }
  }

  /// Whether `challenger` resembles `op` more than `best` does. The comparison goes deeper until
  /// the scores differ or stop growing.
  bool is_closer(OpId op, OpId challenger, OpId best) const {
    std::pair<Count, Count> before;
    for (Count depth = 1;; ++depth) {
      const std::pair scores{isomorphism_score(m_graph, m_readers, op, challenger, depth),
                             isomorphism_score(m_graph, m_readers, op, best, depth)};
      if (scores.first != scores.second || scores.first <= before.first) {
        return scores.first > scores.second;
      }
      before = scores;
    }
  }

  std::optional<OpId> twin_among(OpId op, Count slice, std::span<const OpId> candidates) const {
    std::optional<OpId> best;
    for (const OpId id : candidates) {
      if (m_graph[id].slice == slice && !m_is_matched[index(id)] &&
          are_alike(m_graph, m_graph[op], m_graph[id]) && (!best || is_closer(op, id, *best))) {
        best = id;
      }
    }
    return best;
  }

  void trace(const Front& front) {
    for (const OpId op : next_to(front.values.front(), front.is_forward)) {
      if (m_graph[op].slice != 0 || m_is_matched[index(op)]) {
        continue;
      }
      std::vector twins{op};
      for (Count slice = 1; slice < m_factor; ++slice) {
        if (const auto twin =
                twin_among(op, slice, next_to(front.values[slice], front.is_forward))) {
          twins.push_back(*twin);
          m_positions[index(*twin)] = m_positions[index(op)];
          m_is_matched[index(*twin)] = m_is_matched[index(op)] = true;
        }
      }
      add_fronts(twins, &Op::inputs);
      add_fronts(twins, &Op::results);
    }
  }

  void add_fronts(std::span<const OpId> twins, std::vector<ValueId> Op::* operands) {
    for (std::size_t i = 0; i < (m_graph[twins.front()].*operands).size(); ++i) {
      Front front{{}, operands == &Op::results};
      for (const OpId twin : twins) {
        if (const std::vector<ValueId>& own = m_graph[twin].*operands; i < own.size()) {
          front.values.push_back(own[i]);
        }
      }
      add_front(std::move(front));
    }
  }

  const Graph& m_graph;
  Count m_factor;
  std::vector<std::vector<OpId>> m_readers;
  std::vector<SlicePosition> m_positions;
  std::vector<bool> m_is_matched;
  std::multimap<std::size_t, Front> m_fronts;
  std::set<Front> m_visited;
};

}  // namespace

std::vector<SlicePosition> match_slices(const Graph& graph, std::span<const Unit> order,
                                        Count factor) {
  return Matcher(graph, factor).run(order);
}

}  // namespace tilesim::compiler
