#pragma once

#include "models/compiler/passes/training/backward_writer.hpp"

namespace tilesim::compiler {

/// Supplies the backward pass with the values of the forward pass. Each is kept, or recomputed when
/// it is first needed.
///
/// Views are always recomputed, so that only the memory behind them is kept. In a pipeline, values
/// that depend only on weights are recomputed too, since a stash would hold many equal copies.
class ForwardValues {
 public:
  ForwardValues(TrainingEditor& editor, BackwardWriter& writer, Recompute recompute);

  /// The kept or recomputed form of a value, which the served op's backward ops can read.
  ValueId get(ValueId value);

 private:
  /// A forward value, the context of its backward readers, and their repeat of a call.
  using Key = std::tuple<ValueId, ExecutionContext, std::string>;

  Key key_of(ValueId value) const;
  bool is_state(ValueId value) const;
  bool waits_in_stash() const;
  bool is_recomputed(ValueId value) const;
  ValueId kept(ValueId value);
  void recompute(const Op& original);

  TrainingEditor& m_editor;
  Graph& m_graph;
  BackwardWriter& m_writer;
  Recompute m_recompute;
  /// For each forward value, whether it depends on anything but weights that are constant within a
  /// step.
  std::vector<bool> m_varies;
  std::map<Key, ValueId> m_known;
};

}  // namespace tilesim::compiler
