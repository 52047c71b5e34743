// A backward stage works on a micro-batch some turns after its forward stage did. Meanwhile later
// micro-batches pass the forward stage, so each value that it keeps needs a slot for each of them.
#include <map>

#include <fmt/core.h>

#include "models/compiler/passes/auxiliary_ops.hpp"
#include "models/compiler/passes/training/editor.hpp"
#include "models/compiler/passes/training/pipeline.hpp"

namespace tilesim::compiler {
namespace {

class Stasher {
 public:
  Stasher(Graph graph, const TrainSettings& train)
      : m_editor(std::move(graph)), m_pipeline(m_graph, train) {}

  Graph run() && {
    std::string call_repeat;
    for (const OpId id : m_graph.op_ids()) {
      // The inputs of a layer's first op can stay in their rings until the previous layer is done.
      const bool opens_layer = m_graph[id].call_repeat != call_repeat;
      call_repeat = m_graph[id].call_repeat;
      for (std::size_t i = 0; i < m_graph[id].inputs.size(); ++i) {
        const ValueId input = readable_in(m_graph[id].inputs[i], m_graph[id].context,
                                          opens_layer ? when_needed : first);
        m_graph[id].inputs[i] = input;
      }
    }
    return std::move(m_editor).finish();
  }

 private:
  ValueId readable_in(ValueId value, ExecutionContext reader, Count priority) {
    const std::optional<OpId> producer = m_graph[value].producer;
    const bool goes_back = reader.role == OpRole::Recomputation || reader.role == OpRole::Backward;
    if (!goes_back || !producer || m_graph[*producer].context.role != OpRole::Forward ||
        m_pipeline.mirrored(reader, OpRole::Forward).stage == reader.stage) {
      return value;
    }
    reader.role = OpRole::Backward;
    const auto [entry, is_new] = m_restored.try_emplace({value, reader});
    if (is_new) {
      entry->second = stash(value, m_pipeline.mirrored(reader, OpRole::Forward), reader, priority);
    }
    return entry->second;
  }

  ValueId stash(ValueId value, const ExecutionContext& from, ExecutionContext to, Count priority) {
    const Count turns = to.stage - from.stage;
    if (m_pipeline.is_fused()) {
      // Within a turn the newest micro-batch enters the ring before the oldest leaves, which needs
      // one more slot.
      return add_copy(value, add_ring(value, from, turns + 1), to, priority);
    }
    // TensorFlow's schedules move values between turns. So the oldest micro-batch leaves the ring a
    // turn early, and waits in the buffer that the backward stage reads.
    const Count slots = (turns - 1) / m_pipeline.stride();
    if (slots == 0) {
      return carried(add_copy(value, value, from, last));
    }
    --to.stage;
    return carried(add_copy(value, carried(add_ring(value, from, slots)), to, last));
  }

  ValueId add_ring(ValueId value, const ExecutionContext& context, Count slots) {
    const ValueId ring = add_copy(value, value, context, last);
    m_graph[ring].slots = slots;
    m_graph[ring].is_lasting = true;
    return ring;
  }

  ValueId add_copy(ValueId value, ValueId input, const ExecutionContext& context, Count priority) {
    const Op& producer = m_graph[*m_graph[value].producer];
    Op copy = copy_op_for(m_graph, value, context, "stash " + producer.signature);
    copy.priority = priority;
    return add_move(m_graph, std::move(copy), OpCategory::Copy, {input});
  }

  ValueId carried(ValueId value) {
    m_graph[value].is_carried = m_graph[value].is_lasting = true;
    return value;
  }

  // Priorities that keep the copies at the ends of their stages, and so out of repeated blocks.
  static constexpr Count first = 1;
  static constexpr Count when_needed = 0;
  static constexpr Count last = -1;

  TrainingEditor m_editor;
  Graph& m_graph = m_editor.graph;
  TrainingPipeline m_pipeline;
  std::map<std::pair<ValueId, ExecutionContext>, ValueId> m_restored;
};

}  // namespace

Graph add_stashes(Graph graph, const TrainSettings& train) {
  return Stasher(std::move(graph), train).run();
}

}  // namespace tilesim::compiler
