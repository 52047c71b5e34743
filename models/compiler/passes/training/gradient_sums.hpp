#pragma once

#include "models/compiler/ops/lookup.hpp"
#include "models/compiler/passes/training/backward_writer.hpp"

namespace tilesim::compiler {

/// The type of a value's gradient: its own, but half for fp8, in which gradients would underflow.
TensorType gradient_type_of(TensorType type);

/// The type of a weight's accumulator: its gradient's, unless that is too coarse for so many terms.
TensorType accumulator_type_of(const TensorType& weight, const TrainSettings& train);

/// Adds up the gradients that a value gets from its readers, each as it arrives.
///
/// A trained weight has a sum for each chip and stage that reads it, so that no gradient of its
/// size travels with each micro-batch. With accumulators those sums start from, and end in, one
/// accumulator for each chip.
class GradientSums {
 public:
  GradientSums(TrainingEditor& editor, BackwardWriter& writer, const TrainSettings& train,
               bool has_accumulators)
      : m_editor(editor), m_writer(writer), m_train(train), m_has_accumulators(has_accumulators) {}

  // These are as `give`, `give_range` and `give_slices` of `GradientContext`.
  void add(ValueId value, ValueId gradient);
  void add_range(ValueId value, Count axis, Interval range, ValueId gradient);
  void add_slices(ValueId value, const ScatterAttributes& scatter, ValueId indices, ValueId slices);

  bool has_any(ValueId value) const { return m_sums.contains({value, {}}); }
  /// The whole gradient of an op's result, once all its readers have given theirs.
  ValueId total_of(ValueId value);
  /// Ends the sums of a weight.
  std::vector<LocalGradient> finish(ValueId weight);

 private:
  struct Range {
    Count axis = 0;
    Interval side;
    ValueId gradient{};
  };
  struct Sum {
    std::optional<ValueId> total{};
    std::vector<Range> ranges{};  ///< They wait, to be joined into one term.
    std::optional<ValueId> accumulator{};
    Op last_reader{};          ///< Of a weight.
    bool is_of_whole = false;  ///< Of a result that is no slice, and which all slices may read.
  };
  /// A value, and for a weight the chip and stage of the sum.
  using Key = std::pair<ValueId, std::pair<Count, Count>>;

  TensorType type_of(ValueId value) const { return m_editor.graph[value].type; }
  Sum& sum_of(ValueId value);
  ValueId accumulator_of(ValueId weight, Count chip);
  ValueId cast(ValueId gradient, ElementType type);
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
