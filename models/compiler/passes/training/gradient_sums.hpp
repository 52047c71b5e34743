#pragma once

#include "models/compiler/gradients/formula.hpp"
#include "models/compiler/ops/lookup.hpp"
#include "models/compiler/passes/training/backward_writer.hpp"

namespace tilesim::compiler {

/// The type of a value's gradient. It is the value's own, except that fp8 becomes half, since
/// gradients would underflow in fp8.
TensorType gradient_type_of(TensorType type);

/// The type of a weight's accumulator. It is the gradient's, or float if half is too coarse for the
/// number of micro-batches.
TensorType accumulator_type_of(const TensorType& weight, const TrainSettings& train);

/// Sums the gradients that a value gets from its readers. Each term is added as it arrives.
///
/// A trained weight has one sum for each chip and stage that reads it, so that its gradient need
/// not travel with each micro-batch. With accumulators, those sums start from and end in one
/// accumulator for each chip.
class GradientSums {
 public:
  GradientSums(TrainingEditor& editor, BackwardWriter& writer, const TrainSettings& train,
               bool has_accumulators)
      : m_editor(editor), m_writer(writer), m_train(train), m_has_accumulators(has_accumulators) {}

  // These implement `give`, `give_range` and `give_slices` of `GradientContext`.
  void add(ValueId value, ValueId gradient);
  void add_range(ValueId value, Count axis, Interval range, ValueId gradient);
  void add_slices(ValueId value, const ScatterAttributes& scatter, ValueId indices, ValueId slices);

  bool has_any(ValueId value) const { return m_sums.contains({value, {}}); }
  /// The whole gradient of an op's result, once all its readers have given theirs.
  ValueId total_of(ValueId value);
  /// Completes the sums of a weight, and returns its gradient on each chip.
  std::vector<LocalGradient> finish(ValueId weight);

 private:
  struct Range {
    Count axis = 0;
    Interval side;
    ValueId gradient{};
  };
  struct Sum {
    std::optional<ValueId> total{};
    /// Terms that cover only part of the value. They are joined when the sum is closed.
    std::vector<Range> ranges{};
    std::optional<ValueId> accumulator{};
    Op last_reader{};  ///< For a weight, the last op that gave a term.
    /// The value is not a slice, so all slices may read it and give terms.
    bool is_of_whole = false;
  };
  /// A value, and for a weight the chip and stage of the sum.
  using Key = std::pair<ValueId, std::pair<Count, Count>>;

  TensorType type_of(ValueId value) const { return m_writer.type_of(value); }
  Formula formula() const { return Formula(m_writer); }
  Sum& sum_of(ValueId value);
  ValueId accumulator_of(ValueId weight, Count chip);

  ValueId unbroadcast(ValueId gradient, const TensorType& type);
  void add_term(Sum& sum, ValueId term);
  ValueId joined(std::vector<Range>& ranges, const TensorType& type);
  ValueId close(Sum& sum, const TensorType& type);

  TrainingEditor& m_editor;
  BackwardWriter& m_writer;
  const TrainSettings& m_train;
  bool m_has_accumulators;
  std::map<Key, Sum> m_sums;
  std::map<std::pair<ValueId, Count>, ValueId> m_accumulators;  ///< By weight and chip.
};

}  // namespace tilesim::compiler
