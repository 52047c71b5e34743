#include "models/compiler/passes/outlining_gain.hpp"

#include <algorithm>
#include <set>

#include "models/compiler/ops/reduce.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/compiler/planners/views/append.hpp"

namespace tilesim::compiler {
namespace {

class OutliningGain {
 public:
  OutliningGain(const Schedule& schedule, const RunSettings& run, const Machine& machine)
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
      if (!op.is_view) {
        ++(is_large(op) ? large_ops : small_ops);
      }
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
    const Bytes saved = code * (calls - 1);
    const Bytes spent = argument_bytes(units) + cache_bytes(units) * calls;
    return (saved - spent - least_gain).count();
  }

 private:
  // The code of a large op, as messages and bytes of vertex state. These figures are typical of a
  // GC200's fullest tile for the ops of BERT and ResNet-50.
  static constexpr Count large_op_messages = 192;
  static constexpr Count large_op_state = 512;
  static constexpr Count small_ops_per_large = 8;
  static constexpr Count least_large_ops_saved = 4;

  /// Whether an op has much code. An optimiser's update has no products, so there the collectives
  /// and the reductions count as large.
  static bool is_large(const Op& op) {
    if (op.context.role == OpRole::Update) {
      return operation_as<Reduce>(op.operation) != nullptr ||
             op.operation->across_replicas() != AcrossReplicas::No;
    }
    return op.operation->has_large_code();
  }

  bool repeats_a_call(const RepeatedBlock& block) const {
    const auto family_at = [&](Count start) -> const std::string& {
      return m_schedule.graph[m_schedule.order[start].front()].family;
    };
    return family_at(block.starts[0]) == family_at(block.starts[1]);
  }

  Bytes argument_bytes(std::span<const Unit> units) const {
    Bytes bytes;
    for (const ValueId argument : block_boundary(m_schedule.graph, units).arguments) {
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

}  // namespace

BlockBoundary block_boundary(const Graph& graph, std::span<const Unit> units) {
  BlockBoundary boundary;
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

BlockGain outlining_gain(const Schedule& schedule, const RunSettings& run, const Machine& machine) {
  return OutliningGain(schedule, run, machine);
}

}  // namespace tilesim::compiler
