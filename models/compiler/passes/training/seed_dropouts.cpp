// A mask depends only on the seed, the op's name and the micro-batch's number in the whole run. So
// it is the same however a step is divided among replicas, stages and slices.
#include "models/compiler/ops/dropout.hpp"
#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/passes/auxiliary_ops.hpp"
#include "models/compiler/passes/training/editor.hpp"
#include "models/core/random.hpp"

namespace tilesim::compiler {
namespace {

class DropoutSeeder {
 public:
  DropoutSeeder(Graph graph, const RunSettings& run) : m_editor(std::move(graph)), m_run(run) {}

  Graph run() && {
    for (const OpId id : m_editor.graph.op_ids()) {
      const Op op = m_editor.graph[id];
      if (is_idle_dropout(op.operation)) {
        blaming(op.origin, "ops." + op.name, [&] { seed(id, op); });
      }
    }
    return std::move(m_editor).finish();
  }

 private:
  static inline const TensorType one_float{{1}, ElementType::Float};

  void seed(OpId id, const Op& op) {
    DropoutAttributes attributes = dynamic_cast<const Dropout&>(*op.operation).attributes();
    if (attributes.rate == 0) {
      return;
    }
    if (op.slice) {
      attributes.origin = origin_of_slice(op, attributes.whole);
    }
    const std::vector<ValueId> inputs{op.inputs.front(), micro_batch_number(op), key_of(op)};
    m_editor.graph[id].inputs = inputs;
    m_editor.graph[op.results.front()].needs_relayout = false;
    m_editor.set_operation(id, make_operation(attributes, m_editor.graph.types_of(inputs)));
  }

  /// The index at which a slice starts in the whole tensor. An op's slices come in order, so each
  /// starts where the previous one ended.
  std::vector<Count> origin_of_slice(const Op& op, const Shape& whole) {
    const Shape& shape = m_editor.graph[op.inputs.front()].type.shape;
    const auto axis = std::ranges::mismatch(shape, whole).in1 - shape.begin();
    std::vector<Count> origin(shape.size());
    origin[axis] = m_slice_ends[op.name];
    m_slice_ends[op.name] += shape[axis];
    return origin;
  }

  ValueId key_of(const Op& op) {
    constexpr Count exact_in_a_float = Count{1} << 24;
    const auto [entry, is_new] = m_keys.try_emplace(op.name);
    if (is_new) {
      const Count key = RandomKey(m_run.seed).with(op.name).below(exact_in_a_float);
      entry->second =
          m_editor.add_constant(op.name + " (key)", one_float, static_cast<double>(key));
    }
    return entry->second;
  }

  /// The number of the micro-batch that an op works on. Each stage works on a different one, and so
  /// has its own counter.
  ValueId micro_batch_number(const Op& reader) {
    const auto [entry, is_new] = m_numbers.try_emplace(reader.context);
    if (!is_new) {
      return entry->second;
    }
    const SourceTraits traits{.is_weight = true,
                              .is_state = true,
                              .replica_group = ReplicaGroup{},
                              .role = SourceRole::Scalar};
    const ValueId counter = m_editor.add_tensor({"micro-batch", traits, one_float, GroupData{}});
    Op op{"micro-batch", "micro-batch", reader.origin, "count"};
    op.context = reader.context;
    op.priority = 1;
    const auto plus = [&](Count amount) {
      const PointwiseAttributes affine{kernels::PointwiseFunction::Affine,
                                       {1, static_cast<double>(amount)}};
      return m_editor.add_with(op, affine, {counter});
    };
    entry->second = plus(0);
    add_move(m_editor.graph, op, OpCategory::Update, {counter, plus(m_run.replicas)});
    return entry->second;
  }

  TrainingEditor m_editor;
  const RunSettings& m_run;
  std::map<ExecutionContext, ValueId> m_numbers;
  std::map<std::string, ValueId> m_keys;      ///< Each op's key, by name. All its slices share it.
  std::map<std::string, Count> m_slice_ends;  ///< The end of each op's latest slice, by name.
};

}  // namespace

Graph seed_dropouts(Graph graph, const RunSettings& run) {
  return DropoutSeeder(std::move(graph), run).run();
}

}  // namespace tilesim::compiler
