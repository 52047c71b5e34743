#include <map>

#include "models/compiler/passes/auxiliary_ops.hpp"
#include "models/compiler/passes/passes.hpp"

namespace tilesim::compiler {
namespace {

class CopyInserter {
 public:
  explicit CopyInserter(Graph& graph) : m_graph(graph) {}

  /// The value that an op in context `to` should read: `value` itself, or a copy on its chip and in
  /// its stage. Readers must be visited in the order of their stages.
  ValueId readable_in(ValueId value, const ExecutionContext& to) {
    if (!m_graph[value].producer) {
      return resident(value, to.chip);
    }
    if (m_graph[value].slots > 0 || m_graph[value].is_carried) {
      return value;  // A stash already delivers it in the right turn.
    }
    const ExecutionContext from = m_graph[*m_graph[value].producer].context;
    if (from.stage == to.stage) {
      return from.chip == to.chip ? value : copied(value, from, to.chip, false);
    }
    // The value is taken from the latest earlier stage that has it. It crosses to the reader's chip
    // at once, and there passes through one buffer for each stage in between.
    std::vector<Holder>& holders =
        m_holders.try_emplace(value, 1, Holder{value, from}).first->second;
    const bool has_arrived = holders.back().context.stage == to.stage;
    Holder holder = holders[holders.size() - (has_arrived ? 2 : 1)];
    for (; holder.context.stage < to.stage; ++holder.context.stage) {
      holder.value = copied(holder.value, holder.context, to.chip, true);
      holder.context.chip = to.chip;
    }
    if (!has_arrived) {
      holders.push_back(holder);
    }
    return holder.value;
  }

 private:
  /// A value or a copy of it, and the context in which that can be read.
  struct Holder {
    ValueId value{};
    ExecutionContext context;
  };

  /// The copy of a preloaded tensor on a chip. Each chip that reads the tensor has its own.
  ValueId resident(ValueId value, Count chip) {
    const auto [home, is_first] = m_homes.try_emplace(value, chip);
    if (home->second == chip) {
      m_graph[value].place.chip = chip;
      return value;
    }
    const auto [entry, is_new] = m_copies.try_emplace({value, chip, false});
    if (is_new) {
      entry->second = m_graph.add(m_graph[value]);
      m_graph[entry->second].place.chip = chip;
    }
    return entry->second;
  }

  ValueId copied(ValueId value, const ExecutionContext& from, Count chip, bool is_carried) {
    const auto [entry, is_new] = m_copies.try_emplace({value, chip, is_carried});
    if (!is_new) {
      return entry->second;
    }
    Op copy = copy_op_for(m_graph, value, from, "chip copy " + std::to_string(chip));
    entry->second = add_move(m_graph, std::move(copy), OpCategory::Copy, {value});
    Value& result = m_graph[entry->second];
    result.place = {chip};
    result.is_carried = is_carried;
    result.is_lasting = is_carried;
    result.needs_relayout = m_graph[value].needs_relayout && !is_carried;
    return entry->second;
  }

  Graph& m_graph;
  std::map<ValueId, Count> m_homes;
  std::map<ValueId, std::vector<Holder>> m_holders;  ///< One for each stage that has the value.
  std::map<std::tuple<ValueId, Count, bool>, ValueId> m_copies;
};

}  // namespace

Graph add_chip_copies(Graph graph) {
  for (const Op& op : graph.ops) {
    for (const ValueId result : op.results) {
      graph[result].place.chip = op.context.chip;
    }
  }
  CopyInserter inserter(graph);
  std::vector<OpId> by_stage = graph.op_ids();
  std::ranges::stable_sort(by_stage, {}, [&](OpId id) { return graph[id].context.stage; });
  for (const OpId id : by_stage) {
    for (std::size_t i = 0; i < graph[id].inputs.size(); ++i) {
      const ValueId input =
          inserter.readable_in(graph[id].inputs[i], ExecutionContext(graph[id].context));
      graph[id].inputs[i] = input;
    }
  }
  for (Op& op : graph.ops) {
    op.set_lag(op.context.stage);
  }
  return graph;
}

}  // namespace tilesim::compiler
