#include "models/compiler/passes/outline.hpp"

#include <map>
#include <set>
#include <utility>

#include "models/compiler/ir/verifier.hpp"
#include "models/compiler/passes/outlining_gain.hpp"
#include "models/compiler/passes/repeated_blocks.hpp"

namespace tilesim::compiler {
namespace {

/// The ops that read state or compute its next value. They are not outlined, because in a function
/// they would work on copies and could not update the state in place. Training's accumulators and
/// weights are the exception: every layer has much code for them, which is worth the copies.
std::set<OpId> ops_on_state(const Graph& graph) {
  const std::vector<std::vector<OpId>> readers = graph.readers();
  std::set<OpId> ops;
  for (const Op& op : graph.ops) {
    if (op.category != OpCategory::Update || op.context.role != OpRole::Forward) {
      continue;
    }
    for (const ValueId value : graph.with_views(op.inputs.front(), readers)) {
      ops.insert(readers[index(value)].begin(), readers[index(value)].end());
    }
    if (const std::optional<OpId> producer = graph[op.inputs.back()].producer) {
      ops.insert(*producer);
    }
  }
  return ops;
}

/// Tracks where each value was last read or written, as the ops are visited in order.
class LastUses {
 public:
  explicit LastUses(const Graph& graph) : m_uses(graph.values.size()) {}

  /// Records the op at a position, and returns the link from each input to its previous use.
  std::vector<std::optional<BlockItem::Link>> add(const Op& op, Count position) {
    std::vector<std::optional<BlockItem::Link>> links;
    Count operand = 0;
    for (const ValueId input : op.inputs) {
      std::optional<BlockItem::Link>& link = links.emplace_back();
      if (const std::optional<Use> last =
              std::exchange(m_uses[index(input)], Use{position, operand++})) {
        link = BlockItem::Link{position - last->position, last->operand};
      }
    }
    for (const ValueId result : op.results) {
      m_uses[index(result)] = Use{position, operand++};
    }
    return links;
  }

 private:
  struct Use {
    Count position;
    Count operand;
  };

  std::vector<std::optional<Use>> m_uses;
};

std::vector<BlockItem> items_of(const Schedule& schedule) {
  const Graph& graph = schedule.graph;
  const std::set<OpId> on_state = ops_on_state(graph);
  using OpKind = std::tuple<SharedOperation, ExecutionContext, Count, std::optional<Count>>;
  std::map<OpKind, Count> tokens;
  LastUses last_uses(graph);
  std::vector<BlockItem> items;
  for (const Unit& unit : schedule.order) {
    const Op& op = graph[unit.front()];
    const Count position = std::ssize(items);
    BlockItem& item = items.emplace_back();
    const Op& before = graph[schedule.order[std::max<Count>(position - 1, 0)].front()];
    item.changes_context = before.context.chip != op.context.chip || before.lag != op.lag;
    if (op.category != OpCategory::Compute || unit.size() > 1 || op.results.empty() ||
        on_state.contains(unit.front())) {
      continue;
    }
    ExecutionContext context = op.context;
    if (context.role == OpRole::Update) {
      context.execution_phase = 0;  // All the update's batches of weights may share functions.
    }
    item.token = tokens.try_emplace({op.operation, context, op.lag, op.slice}, std::ssize(tokens))
                     .first->second;
    item.inputs = last_uses.add(op, position);
  }
  return items;
}

/// Writes the functions, and puts calls in place of their blocks.
class Outliner {
 public:
  explicit Outliner(const Schedule& schedule)
      : m_schedule(schedule), m_graph(schedule.graph), m_use_counts(m_graph.use_counts()) {}

  void add(const RepeatedBlock& block) {
    std::vector<BlockBoundary> calls;
    for (const Count start : block.starts) {
      calls.push_back(block_boundary(m_graph, units_of(start, block)));
    }
    const std::vector<Count> results = needed_outside(block, calls);
    for (std::size_t i = 0; i < calls.size(); ++i) {
      m_calls.emplace(block.starts[i],
                      PlannedCall{call_op(block.starts[i], calls[i], results), block.length});
    }
    m_functions.push_back(
        function_of(units_of(block.starts.front(), block), calls.front(), results));
    m_functions.back().previous_results =
        previous_results_of(calls[calls.size() - 2], calls.back(), results);
  }

  Module finish() && {
    Module module{{m_graph}, std::move(m_functions)};
    std::vector<OpId> kept;
    const auto keep = [&](OpId op, std::vector<OpId> scheduled) {
      module.main.order.back().push_back(id_at<OpId>(std::ssize(kept)));
      kept.push_back(op);
      module.scheduled_ops.push_back(std::move(scheduled));
    };
    for (Count position = 0; position < std::ssize(m_schedule.order);) {
      module.main.order.emplace_back();
      const auto call = m_calls.find(position);
      if (call == m_calls.end()) {
        std::ranges::for_each(m_schedule.order[position++], [&](OpId op) { keep(op, {op}); });
        continue;
      }
      std::vector<OpId> replaced;
      while (std::ssize(replaced) < call->second.replaced_ops) {
        replaced.push_back(m_schedule.order[position++].front());
      }
      keep(module.main.graph.add(std::move(call->second.op)), std::move(replaced));
    }
    module.main.graph = with_only(std::move(module.main.graph), kept);
    return module;
  }

 private:
  struct PlannedCall {
    Op op;
    Count replaced_ops = 0;
  };

  std::span<const Unit> units_of(Count start, const RepeatedBlock& block) const {
    return std::span(m_schedule.order).subspan(start, block.length);
  }

  /// The positions in `BlockBoundary::produced` of the values that are read outside at least one
  /// occurrence of the block.
  std::vector<Count> needed_outside(const RepeatedBlock& block,
                                    std::span<const BlockBoundary> calls) const {
    std::map<ValueId, Count> uses_inside;
    for (const Unit& unit : units_of(block.starts.front(), block)) {
      std::ranges::for_each(m_graph[unit.front()].inputs,
                            [&](ValueId input) { ++uses_inside[input]; });
    }
    std::vector<Count> positions;
    for (Count i = 0; i < std::ssize(calls.front().produced); ++i) {
      const Count inside = uses_inside[calls.front().produced[i]];
      const auto is_needed = [&](const BlockBoundary& call) {
        return m_use_counts[index(call.produced[i])] > inside;
      };
      if (std::ranges::any_of(calls, is_needed)) {
        positions.push_back(i);
      }
    }
    return positions;
  }

  Op call_op(Count start, const BlockBoundary& boundary, std::span<const Count> results) const {
    const Op& first = m_graph[m_schedule.order[start].front()];
    Op call{first.name, first.family, first.origin};
    call.category = OpCategory::Call;
    call.callee = std::ssize(m_functions);
    call.inputs = boundary.arguments;
    for (const Count position : results) {
      call.results.push_back(boundary.produced[position]);
    }
    call.context = first.context;
    call.slice = first.slice;
    call.lag = first.lag;
    return call;
  }

  Function function_of(std::span<const Unit> units, const BlockBoundary& boundary,
                       std::span<const Count> results) const {
    Function function;
    std::map<ValueId, ValueId> own;
    const auto add_value = [&](ValueId outer) {
      const Value& model = m_graph[outer];
      return own[outer] = function.graph.add(Value{.name = model.name,
                                                   .type = model.type,
                                                   .place = model.place,
                                                   .needs_relayout = model.needs_relayout});
    };
    std::ranges::transform(boundary.arguments, std::back_inserter(function.parameters), add_value);
    for (const Unit& unit : units) {
      Op op = m_graph[unit.front()];
      op.after.clear();
      op.tied_to.reset();
      std::ranges::transform(op.inputs, op.inputs.begin(),
                             [&](ValueId input) { return own.at(input); });
      std::ranges::transform(op.results, op.results.begin(), add_value);
      function.order.push_back({function.graph.add(std::move(op))});
    }
    for (const Count position : results) {
      function.graph.outputs.push_back({own.at(boundary.produced[position])});
    }
    return function;
  }

  static std::vector<std::optional<Count>> previous_results_of(const BlockBoundary& previous,
                                                               const BlockBoundary& call,
                                                               std::span<const Count> results) {
    std::vector<std::optional<Count>> previous_results;
    for (const ValueId argument : call.arguments) {
      const auto result =
          std::ranges::find(results, argument, [&](Count i) { return previous.produced[i]; });
      previous_results.push_back(result != results.end() ? std::optional(result - results.begin())
                                                         : std::nullopt);
    }
    return previous_results;
  }

  const Schedule& m_schedule;
  const Graph& m_graph;
  std::vector<Count> m_use_counts;
  std::vector<Function> m_functions;
  std::map<Count, PlannedCall>
      m_calls;  ///< The calls, by the position in the order at which each begins.
};

}  // namespace

Module outline(const Schedule& schedule, const RunSettings& run, const Machine& machine) {
  Outliner outliner(schedule);
  // With `isolate` each op has the chip to itself, so there is no code to share.
  if (run.outline && !run.isolate) {
    const BlockGain gain = outlining_gain(schedule, run, machine);
    for (const RepeatedBlock& block : find_repeated_blocks(items_of(schedule), gain)) {
      outliner.add(block);
    }
  }
  Module module = std::move(outliner).finish();
  ir::verify(module);
  return module;
}

}  // namespace tilesim::compiler
