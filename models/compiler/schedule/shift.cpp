// The local search of Graphcore's poprithms, which its notes call Shift.
#include <algorithm>
#include <utility>

#include "models/compiler/schedule/problem.hpp"

namespace tilesim::compiler::schedule {
namespace {

/// The furthest that a block moves at once. The limit keeps a wide graph from taking quadratic
/// time.
constexpr Count longest_move = 512;

/// The search stops after this many steps, plus some for each node.
constexpr Count base_budget = 2'000'000;
constexpr Count budget_per_node = 1'000;

/// Moves blocks of nodes towards the end of an order. On the mirrored problem, in which the order
/// and all edges are reversed, it moves them towards the start.
class BlockShifter {
 public:
  BlockShifter(const Problem& problem, bool mirrored, Count& budget)
      : m_problem(problem),
        m_mirrored(mirrored),
        m_budget(budget),
        m_spans_of(problem.spans_by_node()),
        m_successors(mirrored ? problem.predecessors() : problem.successors),
        m_place(problem.size()),
        m_spans(problem.spans.size()) {}

  /// Tries every block of one length once. Returns whether any moved.
  bool sweep(Order& order, Count length) {
    m_order = std::move(order);
    flip();
    for (std::size_t i = 0; i < m_spans.size(); ++i) {
      const WeightedSpan& span = m_problem.spans[i];
      const bool from_start = m_mirrored ? span.to_end : span.from_start;
      const bool to_end = m_mirrored ? span.from_start : span.to_end;
      // An open end lies outside the order, where `update_places` leaves it.
      m_spans[i].first = from_start ? -1 : 0;
      m_spans[i].last = to_end ? size() : 0;
    }
    update_places(0, size());
    bool moved = false;
    for (Count begin = size() - length - 1; begin >= 0 && m_budget > 0; --begin) {
      if (const Count end = best_end(begin, begin + length); end > begin + length) {
        std::rotate(m_order.begin() + begin, m_order.begin() + begin + length,
                    m_order.begin() + end);
        update_places(begin, end);
        moved = true;
      }
    }
    flip();
    order = std::move(m_order);
    return moved;
  }

 private:
  struct SpanState {
    Count first = 0;  ///< The places of the span's first and last node in the order.
    Count last = 0;
    // The fields below describe the block being tried. They are valid only if `trial` is `m_trial`.
    Count trial = -1;
    Count first_in_block = 0;
    Count last_in_block = 0;
    bool opened_by_block = false;
  };

  Count size() const { return m_problem.size(); }

  void flip() {
    if (m_mirrored) {
      std::ranges::reverse(m_order);
    }
  }

  /// Updates the places of nodes and spans, after the nodes in [begin, end) have been permuted.
  void update_places(Count begin, Count end) {
    const auto is_inside = [&](Count place) { return begin <= place && place < end; };
    for (Count place = begin; place < end; ++place) {
      m_place[m_order[place]] = place;
      for (const Count span : m_spans_of[m_order[place]]) {
        if (is_inside(m_spans[span].last)) {
          m_spans[span].last = place;
        }
      }
    }
    for (Count place = end - 1; place >= begin; --place) {
      for (const Count span : m_spans_of[m_order[place]]) {
        if (is_inside(m_spans[span].first)) {
          m_spans[span].first = place;
        }
      }
    }
    m_budget -= end - begin;
  }

  /// Records the spans that a block takes part in. Returns the slope: what each step forward adds
  /// to their cost, until the block passes another of their nodes.
  OrderCost start_trial(Count begin, Count end) {
    ++m_trial;
    OrderCost slope;
    for (Count place = begin; place < end; ++place) {
      for (const Count position : m_spans_of[m_order[place]]) {
        SpanState& span = m_spans[position];
        span.last_in_block = place;
        if (span.trial == m_trial) {
          continue;
        }
        span.trial = m_trial;
        span.first_in_block = place;
        span.opened_by_block = span.first >= begin;
        if (const bool is_closed_by_block = span.last < end;
            is_closed_by_block != span.opened_by_block) {
          slope += m_problem.spans[position].weight * (is_closed_by_block ? 1 : -1);
        }
      }
    }
    return slope;
  }

  /// The place of the first successor of the block, which it cannot pass.
  Count barrier_of(Count begin, Count end) const {
    Count barrier = std::min(size(), end + longest_move);
    // Most blocks cannot move at all, which their last nodes usually show.
    for (Count place = end - 1; place >= begin && barrier > end; --place) {
      for (const Count next : m_successors[m_order[place]]) {
        if (m_place[next] >= end) {
          barrier = std::min(barrier, m_place[next]);
        }
      }
    }
    return barrier;
  }

  /// The best place for the block [begin, end) to end. The block is moved past one node at a time,
  /// and the change in cost is summed.
  Count best_end(Count begin, Count end) {
    const Count length = end - begin;
    const Count barrier = barrier_of(begin, end);
    m_budget -= length + barrier - end;
    if (barrier == end) {
      return end;
    }
    OrderCost slope = start_trial(begin, end);
    OrderCost change;
    OrderCost least_change;
    Count best = end;
    for (Count place = end; place < barrier; ++place) {
      const Count moved = place - end;
      for (const Count position : m_spans_of[m_order[place]]) {
        SpanState& span = m_spans[position];
        const OrderCost& weight = m_problem.spans[position].weight;
        if (span.trial != m_trial) {
          // The passed node moves back by the block's length, and takes the span's end along.
          if (const bool opens = span.first == place; opens != (span.last == place)) {
            change += weight * (opens ? length : -length);
          }
          continue;
        }
        if (std::exchange(span.opened_by_block, false)) {
          change += weight * (span.first_in_block + moved - (place - length));
          slope += weight;
        }
        if (span.last == place) {
          change += weight * (span.last_in_block + moved - place);
          slope += weight;
        }
      }
      change += slope;
      if (change < least_change) {
        least_change = change;
        best = place + 1;
      }
    }
    return best;
  }

  const Problem& m_problem;
  bool m_mirrored;
  Count& m_budget;
  std::vector<std::vector<Count>> m_spans_of;
  std::vector<std::vector<Count>> m_successors;
  Order m_order;
  std::vector<Count> m_place;  ///< For each node, its place in `m_order`.
  std::vector<SpanState> m_spans;
  Count m_trial = 0;
};

}  // namespace

Order shifted(const Problem& problem, Order order) {
  constexpr Count lengths_per_doubling = 8;
  Count budget = base_budget + budget_per_node * problem.size();
  BlockShifter forward(problem, false, budget);
  BlockShifter backward(problem, true, budget);
  for (Count length = 1; length < problem.size() && length <= longest_move && budget > 0;) {
    const bool moved_forward = forward.sweep(order, length);
    const bool moved = backward.sweep(order, length) || moved_forward;
    length = moved ? 1 : length + 1 + length / lengths_per_doubling;
  }
  return order;
}

}  // namespace tilesim::compiler::schedule
