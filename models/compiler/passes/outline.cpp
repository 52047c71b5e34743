#include "models/compiler/passes/outline.hpp"

#include <map>
#include <set>
#include <utility>

#include "models/compiler/ir/verifier.hpp"
#include "models/compiler/passes/repeated_blocks.hpp"
#include "models/compiler/planners/views/append.hpp"

namespace tilesim::compiler {
namespace {

/// The values that pass into and out of one stretch of the order.
struct Boundary {
  std::vector<ValueId> arguments;  ///< In the order of their first use.
  std::vector<ValueId> produced;   ///< Every result of its ops.
};

Boundary boundary_of(const Graph& graph, std::span<const Unit> units) {
  Boundary boundary;
  std::set<ValueId> known;
  for (const Unit& unit : units) {
    const Op& op = graph[unit.front()];
    std::ranges::copy_if(op.inputs, std::back_inserter(boundary.arguments),
                         [&](ValueId input) { return known.insert(input).second; });
    known.insert(op.results.begin(), op.results.end());
    std::ranges::copy(op.results, std::back_inserter(boundary.produced));
  }
  return boundary;
}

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

std::vector<BlockItem> items_of(const Schedule& schedule) {
  const Graph& graph = schedule.graph;
  const std::set<OpId> on_state = ops_on_state(graph);
  std::map<std::tuple<SharedOperation, ExecutionContext, Count, std::optional<Count>>, Count>
      tokens;
  std::vector<std::optional<std::pair<Count, Count>>> last_mentions(graph.values.size());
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
    Count operand = 0;
    for (const ValueId input : op.inputs) {
      const auto last = std::exchange(last_mentions[index(input)], std::pair(position, operand++));
      item.inputs.push_back(
          last ? std::optional(BlockItem::Link{position - last->first, last->second})
               : std::nullopt);
    }
    for (const ValueId result : op.results) {
      last_mentions[index(result)] = {position, operand++};
    }
  }
  return items;
}

/// The gain from outlining a block: the code that it saves on a tile, less the memory of the
/// function's own arguments.
class OutliningTrade {
 public:
  OutliningTrade(const Schedule& schedule, const RunSettings& run, const Machine& machine)
      : m_schedule(schedule),
        m_tiles(run.compute_tiles(machine).size),
        m_large_op(machine.overhead.exchange_code * large_op_messages + Bytes(large_op_state)) {}

  /// The gain, in bytes on each tile.
  Count operator()(const RepeatedBlock& block) const {
    const auto units = std::span(m_schedule.order).subspan(block.starts.front(), block.length);
    Count large_ops = 0;
    Count small_ops = 0;
    for (const Unit& unit : units) {
      const Op& op = m_schedule.graph[unit.front()];
      (is_large(op) ? large_ops : small_ops) += op.is_view ? 0 : 1;
    }
    const bool is_asked_for = repeats_a_call(block);
    if (large_ops == 0 || (large_ops + small_ops == 1 && !is_asked_for)) {
      return 0;
    }
    const Bytes code =
        m_large_op * large_ops + Bytes(m_large_op.count() / small_ops_per_large) * small_ops;
    // Copying the arguments takes time, so a block must save several ops' code, unless the user
    // wrote a `repeat`.
    const Bytes least_gain = is_asked_for ? Bytes(0) : m_large_op * least_large_ops_saved;
    const Count calls = std::ssize(block.starts);
    return (code * (calls - 1) - argument_bytes(units) - cache_bytes(units) * calls - least_gain)
        .count();
  }

 private:
  // The code of a large op, as messages and bytes of vertex state. These figures are typical of a
  // GC200's fullest tile for the ops of BERT and ResNet-50.
  static constexpr Count large_op_messages = 192;
  static constexpr Count large_op_state = 512;
  static constexpr Count small_ops_per_large = 8;
  static constexpr Count least_large_ops_saved = 4;

  /// Whether an op has much code: a product, a convolution, a norm or a softmax. In the update,
  /// those are the collectives and reductions.
  bool is_large(const Op& op) const {
    const std::string_view kind = op.operation->name();
    if (op.context.role == OpRole::Update) {
      return kind == "reduce" || op.operation->across_replicas() != AcrossReplicas::No;
    }
    return kind == "matmul" || kind == "sparse_fc" || kind.starts_with("conv") ||
           kind.find("_norm") != std::string_view::npos || kind.starts_with("softmax") ||
           kind.starts_with("cross_entropy");
  }

  bool repeats_a_call(const RepeatedBlock& block) const {
    const auto family_at = [&](Count start) -> const std::string& {
      return m_schedule.graph[m_schedule.order[start].front()].family;
    };
    return family_at(block.starts[0]) == family_at(block.starts[1]);
  }

  Bytes argument_bytes(std::span<const Unit> units) const {
    Bytes bytes;
    for (const ValueId argument : boundary_of(m_schedule.graph, units).arguments) {
      bytes += Bytes(m_schedule.graph[argument].type.bytes().count() / m_tiles);
    }
    return bytes;
  }

  /// The bytes on a tile of the caches that a block appends to. That happens in place, but a call
  /// would copy each cache out into memory of its own.
  Bytes cache_bytes(std::span<const Unit> units) const {
    const Graph& graph = m_schedule.graph;
    Bytes bytes;
    for (const Unit& unit : units) {
      const Op& op = graph[unit.front()];
      if (is_append(op.operation) && !graph[op.inputs.front()].producer) {
        bytes += Bytes(graph[op.results.front()].type.bytes().count() / m_tiles);
      }
    }
    return bytes;
  }

  const Schedule& m_schedule;
  Count m_tiles;
  Bytes m_large_op;
};

/// Writes the functions, and puts calls in place of their blocks.
class Outliner {
 public:
  explicit Outliner(const Schedule& schedule)
      : m_schedule(schedule), m_graph(schedule.graph), m_use_counts(m_graph.use_counts()) {}

  void add(const RepeatedBlock& block) {
    std::vector<Boundary> calls;
    for (const Count start : block.starts) {
      calls.push_back(boundary_of(m_graph, units_of(start, block)));
    }
    const std::vector<Count> results = needed_outside(block, calls);
    for (std::size_t i = 0; i < calls.size(); ++i) {
      m_calls.emplace(block.starts[i],
                      std::pair(call_op(block.starts[i], calls[i], results), block.length));
    }
    m_functions.push_back(
        function_of(units_of(block.starts.front(), block), calls.front(), results));
    m_functions.back().previous_results = feeds(calls[calls.size() - 2], calls.back(), results);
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
      while (std::ssize(replaced) < call->second.second) {
        replaced.push_back(m_schedule.order[position++].front());
      }
      keep(module.main.graph.add(std::move(call->second.first)), std::move(replaced));
    }
    module.main.graph = with_only(std::move(module.main.graph), kept);
    return module;
  }

 private:
  std::span<const Unit> units_of(Count start, const RepeatedBlock& block) const {
    return std::span(m_schedule.order).subspan(start, block.length);
  }

  /// The positions in `Boundary::produced` of the values that are read outside at least one
  /// occurrence of the block.
  std::vector<Count> needed_outside(const RepeatedBlock& block,
                                    std::span<const Boundary> calls) const {
    std::map<ValueId, Count> uses_inside;
    for (const Unit& unit : units_of(block.starts.front(), block)) {
      std::ranges::for_each(m_graph[unit.front()].inputs,
                            [&](ValueId input) { ++uses_inside[input]; });
    }
    std::vector<Count> positions;
    for (Count i = 0; i < std::ssize(calls.front().produced); ++i) {
      const Count inside = uses_inside[calls.front().produced[i]];
      const auto is_needed = [&](const Boundary& call) {
        return m_use_counts[index(call.produced[i])] > inside;
      };
      if (std::ranges::any_of(calls, is_needed)) {
        positions.push_back(i);
      }
    }
    return positions;
  }

  Op call_op(Count start, const Boundary& boundary, std::span<const Count> results) const {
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

  Function function_of(std::span<const Unit> units, const Boundary& boundary,
                       std::span<const Count> results) const {
    Function function;
    std::map<ValueId, ValueId> own;
    const auto add_value = [&](ValueId outer) {
      const Value& model = m_graph[outer];
      return own[outer] = function.graph.add(Value{.name = model.name,
                                                   .type = model.type,
                                                   .place = model.place,
                                                   .is_thin = model.is_thin});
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

  static std::vector<std::optional<Count>> feeds(const Boundary& previous, const Boundary& call,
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
  std::map<Count, std::pair<Op, Count>>
      m_calls;  ///< The calls, by the position in the order at which each begins.
};

}  // namespace

Module outline(const Schedule& schedule, const RunSettings& run, const Machine& machine) {
  Outliner outliner(schedule);
  // With `isolate` each op has the chip to itself, so there is no code to share.
  if (run.outline && !run.isolate) {
    const BlockGain gain = OutliningTrade(schedule, run, machine);
    for (const RepeatedBlock& block : find_repeated_blocks(items_of(schedule), gain)) {
      outliner.add(block);
    }
  }
  Module module = std::move(outliner).finish();
  ir::verify(module);
  return module;
}

}  // namespace tilesim::compiler
