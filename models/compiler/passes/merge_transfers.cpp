#include <set>
#include <utility>

#include "models/compiler/passes/passes.hpp"

namespace tilesim::compiler {
namespace {

class Merger {
 public:
  explicit Merger(Graph graph) : m_graph(std::move(graph)) {}

  Ordered run(std::span<const Unit> order) && {
    for (const Unit& unit : order) {
      add(unit);
    }
    close();
    std::vector<OpId> ops;
    for (Unit& unit : m_order) {
      for (OpId& op : unit) {
        ops.push_back(std::exchange(op, id_at<OpId>(std::ssize(ops))));
      }
    }
    return {with_only(std::move(m_graph), ops), std::move(m_order)};
  }

 private:
  /// Neighbouring transfers that will merge. Views among them take no time, so they are moved
  /// before or after the run.
  struct Run {
    std::vector<OpId> members;
    std::set<OpId> views_after;
    std::vector<Unit> trailing;
    std::set<ValueId> written;  ///< Values that the run writes or overwrites, and their views.
  };

  void add(const Unit& unit) {
    const OpId id = unit.front();
    const bool is_transfer = m_graph[id].category == OpCategory::Transfer;
    if (!m_graph[id].is_view && (!is_transfer || closes_run(m_graph[id]))) {
      close();
    }
    const Op& op = m_graph[id];
    const auto is_member = [&](OpId earlier) {
      return std::ranges::count(m_run.members, earlier) > 0;
    };
    if (is_transfer) {
      m_run.members.push_back(id);
    } else if (depends_on_run(op) || std::ranges::any_of(op.after, is_member)) {
      m_run.views_after.insert(id);
      m_run.trailing.push_back(unit);
    } else {
      m_order.push_back(unit);
      return;
    }
    m_run.written.insert(op.results.begin(), op.results.end());
    // In a merged transfer, stores read before loads land. So a store of what a load overwrites
    // must not join that load.
    for (const ValueId input : op.modified_inputs()) {
      m_run.written.insert(input);
    }
  }

  bool depends_on_run(const Op& op) const {
    return std::ranges::any_of(op.inputs, [&](ValueId id) { return m_run.written.contains(id); }) ||
           std::ranges::any_of(op.after, [&](OpId id) { return m_run.views_after.contains(id); });
  }

  bool closes_run(const Op& op) const {
    if (m_run.members.empty()) {
      return false;
    }
    const auto kind_of_run = [](const Op& member) {
      return std::pair(member.slice.has_value(), member.context.role == OpRole::Update);
    };
    return kind_of_run(m_graph[m_run.members.back()]) != kind_of_run(op) || depends_on_run(op);
  }

  void close() {
    Run run = std::exchange(m_run, {});
    if (!run.members.empty()) {
      m_order.push_back({run.members.size() > 1 ? join(run.members) : run.members.front()});
    }
    std::ranges::move(run.trailing, std::back_inserter(m_order));
  }

  /// Adds the merged op. The order is final, so it needs none of its members' ordering constraints.
  OpId join(std::span<const OpId> members) {
    const Op& last = m_graph[members.back()];
    Op joined{{}, {}, last.origin};
    joined.category = OpCategory::Transfer;
    joined.context = last.context;
    joined.slice = last.slice;
    for (const OpId id : members) {
      const Op& member = m_graph[id];
      joined.name += (joined.name.empty() ? "" : "+") + member.name;
      joined.lag = std::max(joined.lag, member.lag);
      joined.inputs.insert(joined.inputs.end(), member.inputs.begin(), member.inputs.end());
      joined.results.insert(joined.results.end(), member.results.begin(), member.results.end());
      for (const Descriptor& descriptor : member.transfers.descriptors()) {
        joined.transfers.add(descriptor);
      }
    }
    joined.family = joined.name;
    return m_graph.add(std::move(joined));
  }

  Graph m_graph;
  std::vector<Unit> m_order;
  Run m_run;
};

}  // namespace

Ordered merge_transfers(Ordered ordered) {
  return Merger(std::move(ordered.graph)).run(ordered.order);
}

}  // namespace tilesim::compiler
