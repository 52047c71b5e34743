// With sharded state, each replica reduces and works on only its shard of a gradient. It computes
// its shard of the update's direction, and an all-gather joins the shards.
#include "models/compiler/passes/training/optimisers.hpp"

#include "models/compiler/ops/collective.hpp"
#include "models/compiler/ops/reduce.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/passes/passes.hpp"

namespace tilesim::compiler {
namespace {

/// Whether a weight's collectives should merge with others, to share their rounds. It then has code
/// of its own, which grows with its whole size. So however many replicas share a large weight, and
/// however small its shards, it stays apart.
bool is_small(const TensorType& gradient, ReplicaGroup group) {
  constexpr Count most_shards_counted = 16;
  return group.size > 1 &&
         gradient.bytes() <= largest_merged_shard * std::min(group.size, most_shards_counted);
}

class WeightUpdate {
 public:
  WeightUpdate(UpdateWriter& writer, const UpdateInputs& inputs, const RunSettings& run)
      : m_writer(writer),
        m_inputs(inputs),
        m_replicas(run.replicas),
        m_train(*run.train),
        m_gradient_type(writer.type_of(inputs.gradient)),
        m_is_sharded(m_train.state.is_sharded && inputs.group.size > 1 &&
                     m_train.optimiser != Optimiser::Sgd),
        m_is_small(is_small(m_gradient_type, inputs.group)) {}

  UpdateResults run() {
    enter(UpdatePhase::ReduceSmall);
    switch (m_train.optimiser) {
      case Optimiser::Sgd:
        return {sgd()};
      case Optimiser::Momentum:
        return momentum();
      case Optimiser::AdamW:
        return {adamw()};
      default:
        return {lamb()};
    }
  }

 private:
  using enum kernels::PointwiseFunction;

  /// Starts a phase of the update. A large weight's ops all stay in the main phase, so that weights
  /// of one shape can share them as a function.
  void enter(UpdatePhase phase) { m_writer.enter(m_is_small ? phase : UpdatePhase::Main); }

  double rate() const { return m_train.learning_rate; }
  /// The factor by which one step of weight decay multiplies a weight.
  double retained() const { return 1 - rate() * m_train.weight_decay; }

  ValueId sgd() {
    const ValueId gradient = reduced(m_inputs.gradient);
    enter(UpdatePhase::FinishSmall);
    return m_writer.apply(ScaledAdd, {m_inputs.weight, gradient},
                          {retained(), -rate() * m_inputs.gradient_factor});
  }

  UpdateResults momentum() {
    ValueId gradient = m_inputs.gradient;
    if (m_train.weight_decay != 0) {
      // The decay is added before the reduction, while the gradient is still whole. Each replica
      // adds an equal part.
      const double part = m_train.weight_decay / static_cast<double>(m_inputs.group.size);
      gradient = m_writer.apply(ScaledAdd, {gradient, m_inputs.weight},
                                {1, part / m_inputs.gradient_factor});
    }
    gradient = reduced(gradient);
    if (m_inputs.has_accumulator && keeps_v_in_accumulator(m_train, m_gradient_type.element)) {
      return momentum_in_accumulator(gradient);
    }
    enter(UpdatePhase::Main);
    ValueId velocity = add_updated_state("v", m_train.state.v, ScaledAdd, gradient,
                                         {m_train.momentum, m_inputs.gradient_factor});
    if (m_is_sharded && m_train.state.v != m_gradient_type.element) {
      velocity = m_writer.apply(Cast, {velocity}, {}, m_gradient_type.element);
    }
    return {m_writer.apply(ScaledAdd, {m_inputs.weight, gathered(velocity)}, {1, -rate()})};
  }

  /// Momentum with v kept in the accumulators. Each replica's accumulator starts a step with its
  /// part of momentum·v, so their sum at the end of the step is the new v.
  UpdateResults momentum_in_accumulator(ValueId velocity) {
    enter(UpdatePhase::FinishSmall);
    const double part = m_train.momentum / static_cast<double>(m_inputs.group.size);
    return {m_writer.apply(ScaledAdd, {m_inputs.weight, velocity},
                           {1, -rate() * m_inputs.gradient_factor}),
            m_writer.apply(Affine, {velocity}, {part, 0})};
  }

  ValueId adamw() {
    return m_writer.apply(AddProduct,
                          {m_inputs.weight, adam_direction(), m_inputs.correction.factor},
                          {retained(), -rate()});
  }

  ValueId lamb() {
    const ValueId step =
        m_writer.apply(AddProduct, {m_inputs.weight, adam_direction(), m_inputs.correction.factor},
                       {m_train.weight_decay, 1}, m_gradient_type.element);
    const ValueId trust =
        m_writer.apply(TrustRatio, {sum_of_squares(m_inputs.weight), sum_of_squares(step)});
    return m_writer.apply(AddProduct, {m_inputs.weight, step, trust}, {1, -rate()});
  }

  /// Adam's direction m / (√v + epsilon), for the whole weight.
  ValueId adam_direction() {
    const ValueId gradient = reduced(m_inputs.gradient);
    enter(UpdatePhase::Main);
    const double factor = m_inputs.gradient_factor;
    const auto [beta1, beta2] = m_train.betas;
    const ValueId m =
        add_updated_state("m", m_train.state.m, ScaledAdd, gradient, {beta1, (1 - beta1) * factor});
    const ValueId v = add_updated_state("v", m_train.state.v, ScaledSquareAdd, gradient,
                                        {beta2, (1 - beta2) * factor * factor});
    return gathered(
        m_writer.apply(OverRoot, {m, v, m_inputs.correction.epsilon}, {}, m_gradient_type.element));
  }

  /// Adds a state tensor, and the op that updates it from itself and the gradient. Returns the new
  /// value.
  ValueId add_updated_state(const std::string& name, ElementType type,
                            kernels::PointwiseFunction function, ValueId gradient,
                            std::array<double, 2> constants) {
    SourceTraits traits{.location = m_train.state.is_remote ? Location::Remote : Location::Chip,
                        .role = SourceRole::OptimiserState};
    if (m_is_sharded || m_inputs.group.size < m_replicas) {
      traits.replica_group = m_is_sharded ? ReplicaGroup{} : m_inputs.group;
    }
    const ValueId state =
        m_writer.add_state(name, {m_writer.type_of(gradient).shape, type}, traits);
    const ValueId value = m_writer.apply(function, {state, gradient}, constants);
    m_writer.store(state, value);
    return value;
  }

  ValueId sum_of_squares(ValueId value) {
    ReduceAttributes sum{
        .function = kernels::ReduceFunction::SquareAdd, .dims = {}, .dtype = ElementType::Float};
    for (Count axis = 0; axis < std::ssize(m_gradient_type.shape); ++axis) {
      sum.dims.push_back(axis);
    }
    if (m_writer.type_of(value).element == ElementType::Fp8) {
      value = m_writer.apply(Cast, {value}, {}, ElementType::Half);  // Reductions take no fp8.
    }
    return m_writer.add(sum, {value});
  }

  ValueId reduced(ValueId gradient) {
    if (m_inputs.group.size == 1) {
      return gradient;
    }
    if (!m_is_sharded) {
      return add_collective(collective(CollectiveKind::AllReduce), gradient);
    }
    if (!is_in_blocks()) {
      gradient = m_writer.add(ReshapeAttributes{{m_gradient_type.elements()}}, {gradient});
    }
    return add_collective(collective(CollectiveKind::ReduceScatter), gradient);
  }

  /// Whether the weight keeps its shape in the collectives, and is not flattened. Its shards are
  /// then whole rows, so the rows must divide evenly or be so many that padding does not matter.
  bool is_in_blocks() const {
    constexpr Count rows_that_hide_padding = 64;
    const Shape& shape = m_gradient_type.shape;
    const Count shards = m_is_sharded ? m_inputs.group.size : 1;
    return !m_is_small && shape.size() > 1 &&
           (shape[0] % shards == 0 || shape[0] >= rows_that_hide_padding * shards);
  }

  /// Starts the last phase, and returns the whole direction, which is all-gathered if state is
  /// sharded.
  ValueId gathered(ValueId direction) {
    enter(UpdatePhase::FinishSmall);
    if (!m_is_sharded) {
      return direction;
    }
    CollectiveAttributes gather = collective(CollectiveKind::AllGather);
    gather.unsharded_shape = m_gradient_type.shape;
    return add_collective(gather, direction);
  }

  ValueId add_collective(const CollectiveAttributes& attributes, ValueId input) {
    return m_is_small ? m_writer.add_merged(attributes, input) : m_writer.add(attributes, {input});
  }

  CollectiveAttributes collective(CollectiveKind kind) const {
    return {
        .kind = kind, .replicas = m_replicas, .group = m_inputs.group, .in_blocks = is_in_blocks()};
  }

  UpdateWriter& m_writer;
  const UpdateInputs& m_inputs;
  Count m_replicas;
  const TrainSettings& m_train;
  TensorType m_gradient_type;
  bool m_is_sharded;
  bool m_is_small;  ///< The weight is small enough that its collectives merge with others.
};

}  // namespace

BiasCorrection add_bias_correction(UpdateWriter& writer, const TrainSettings& train) {
  using enum kernels::PointwiseFunction;
  // Adam's correction 1 - β^t equals a moving average of ones with decay β, so it is kept as such.
  const auto correction_for = [&](const std::string& moment, double beta) {
    const ValueId state =
        writer.add_state(moment, {{}, ElementType::Float}, {.role = SourceRole::OptimiserState});
    const ValueId value = writer.apply(Affine, {state}, {beta, 1 - beta});
    writer.store(state, value);
    return value;
  };
  const ValueId of_m = correction_for("m", train.betas[0]);
  const ValueId root_of_v = writer.apply(Sqrt, {correction_for("v", train.betas[1])});
  return {writer.apply(Div, {root_of_v, of_m}),
          writer.apply(Affine, {root_of_v}, {train.epsilon, 0})};
}

UpdateResults add_weight_update(UpdateWriter& writer, const UpdateInputs& inputs,
                                const RunSettings& run) {
  return WeightUpdate(writer, inputs, run).run();
}

}  // namespace tilesim::compiler
