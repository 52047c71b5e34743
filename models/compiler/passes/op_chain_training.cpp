#include "models/compiler/passes/op_chain_training.hpp"

#include "models/compiler/passes/training/gradient_sums.hpp"
#include "models/compiler/passes/training/optimisers.hpp"
#include "models/compiler/passes/training/training.hpp"
#include "models/compiler/schedule/order.hpp"

namespace tilesim::compiler {
namespace {

/// The bytes of optimiser state that one replica keeps on the chip for a weight.
Bytes optimiser_state_bytes(const Value& weight, const SourceTraits& traits,
                            const RunSettings& run) {
  const TrainSettings& train = *run.train;
  if (train.optimiser == Optimiser::Sgd || train.state.is_remote ||
      keeps_v_in_accumulator(train, accumulator_type_of(weight.type, train).element)) {
    return Bytes(0);
  }
  const Count group = traits.replica_group ? traits.replica_group->size : run.replicas;
  const Count elements = ceil_div(weight.type.elements(), train.state.is_sharded ? group : 1);
  const Bytes v = bytes_of(train.state.v, elements);
  return has_moments(train.optimiser) ? v + bytes_of(train.state.m, elements) : v;
}

/// Adds each weight's accumulator to every chip that reads the weight, and its optimiser state to
/// the first of them.
void add_gradients_and_state(OpChain& chain, const Graph& graph, const RunSettings& run) {
  const std::vector<Count> item_of = item_of_each_op(chain, graph);
  const std::vector<std::vector<OpId>> readers = graph.readers();
  for (const TrainedWeight& trained : graph.training->weights) {
    const Value& weight = graph[trained.value];
    std::set<Count> items;
    for (const OpId reader : readers[index(trained.value)]) {
      items.insert(item_of[index(reader)]);
    }
    add_resident_uses(chain, {accumulator_type_of(weight.type, *run.train).bytes()}, items);
    if (!items.empty()) {
      const SourceTraits& traits = *graph.traits_of(trained.value);
      add_resident_uses(chain, {optimiser_state_bytes(weight, traits, run)}, {*items.begin()});
    }
  }
}

/// Adds to a chain the memory of the forward values that the backward pass reads.
class KeptValues {
 public:
  KeptValues(OpChain& chain, const Graph& forward, const RunSettings& run)
      : m_chain(chain),
        m_step(with_backward_pass(forward, run)),
        m_items(items_by_name(chain, forward)),
        m_readers(m_step.readers()),
        // Without a pipeline, each slice's backward pass may follow its forward pass.
        m_slices(run.place.mode == PlaceMode::Stages ? 1 : run.batch.factor) {}

  void add() && {
    const std::vector<bool> is_of_data =
        values_depending_on(m_step, [&](ValueId tensor) { return m_step.is_input_data(tensor); });
    for (Count i = 0; i < std::ssize(m_step.values); ++i) {
      add_value(id_at<ValueId>(i), is_of_data[i]);
    }
    for (const auto& [name, repeat] : m_repeats) {
      for (const Count item : repeat.items) {
        m_chain[item].working = std::max(m_chain[item].working, repeat.bytes);
      }
    }
  }

 private:
  /// The values that are recomputed for one repeat of a call. They are freed before the next
  /// repeat.
  struct RecomputedRepeat {
    Bytes bytes;
    std::set<Count> items;
  };

  /// The items whose backward ops read a value or its views. If the value is recomputed, readers
  /// that only recompute further values are left out, since it need not be kept for them.
  std::set<Count> items_reading(ValueId value, bool is_recomputed) const {
    std::set<Count> items;
    for (const ValueId view : m_step.with_views(value, m_readers)) {
      for (const OpId id : m_readers[index(view)]) {
        const Op& reader = m_step[id];
        const bool counts = reader.context.role == OpRole::Backward ||
                            (reader.context.role == OpRole::Recomputation && !is_recomputed);
        if (const auto item = m_items.find(reader.name); counts && item != m_items.end()) {
          items.insert(item->second);
        }
      }
    }
    return items;
  }

  void add_value(ValueId id, bool is_of_data) {
    const Value& value = m_step[id];
    const Bytes bytes(value.type.bytes().count() / m_slices);
    if (!value.producer) {
      if (is_of_data && m_step.traits_of(id)->location != Location::Chip) {
        add_resident_uses(m_chain, {bytes, true}, items_reading(id, false));
      }
      return;
    }
    const Op& producer = m_step[*value.producer];
    if (producer.is_view || producer.context.role == OpRole::Backward) {
      return;
    }
    const bool is_recomputed = producer.context.role == OpRole::Recomputation;
    const std::set<Count> items = items_reading(id, is_recomputed);
    if (!is_recomputed || producer.call_repeat.empty()) {
      add_resident_uses(m_chain, {bytes, is_of_data && !is_recomputed}, items);
    } else if (!items.empty()) {
      RecomputedRepeat& repeat = m_repeats[producer.call_repeat];
      repeat.bytes += bytes;
      repeat.items.insert(items.begin(), items.end());
    }
  }

  OpChain& m_chain;
  Graph m_step;
  std::map<std::string_view, Count> m_items;
  std::vector<std::vector<OpId>> m_readers;
  Count m_slices;
  std::map<std::string_view, RecomputedRepeat> m_repeats;
};

/// Records what a stage would keep for recomputation at each cut. The inputs of a call are kept
/// wherever the cuts fall, and so are counted already.
void keep_stage_inputs(OpChain& chain, const Graph& graph) {
  for (ChainItem& item : std::span(chain).subspan(1)) {
    if (graph[item.ops.front()].call_repeat.empty()) {
      item.cut.kept = item.cut.crossing;
    }
  }
}

/// The slots in the stash of a stage that `later` forward stages follow.
Count stash_slots(PipelineSchedule schedule, Count later) {
  switch (schedule) {
    case PipelineSchedule::Fused:
      return later > 0 ? 2 * later + 1 : 0;
    case PipelineSchedule::Grouped:
      return 2 * later;
    case PipelineSchedule::Interleaved:
      return later;
    default:
      return 0;
  }
}

}  // namespace

Graph with_backward_pass(Graph graph, const RunSettings& run) {
  return differentiate(seed_dropouts(std::move(graph), run), run);
}

std::map<std::string_view, Count> items_by_name(const OpChain& chain, const Graph& graph) {
  std::map<std::string_view, Count> items;
  for (Count item = 0; item < std::ssize(chain); ++item) {
    for (const OpId op : chain[item].ops) {
      items.emplace(graph[op].name, item);
    }
  }
  return items;
}

void add_training_bytes(OpChain& chain, const Graph& graph, const RunSettings& run) {
  add_gradients_and_state(chain, graph, run);
  KeptValues(chain, graph, run).add();
  if (run.train->recompute == Recompute::Stages) {
    keep_stage_inputs(chain, graph);
  }
}

std::vector<Count> micro_batches_held(PipelineSchedule schedule, Count stages) {
  std::vector<Count> held;
  for (Count stage = 0; stage < stages; ++stage) {
    held.push_back(stash_slots(schedule, stages - 1 - stage) + 1);
  }
  return held;
}

}  // namespace tilesim::compiler
