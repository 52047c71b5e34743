#pragma once

#include "models/compiler/passes/training/backward_writer.hpp"

namespace tilesim::compiler {

/// Gives the backward pass the values of the forward pass: kept, or recomputed when first needed.
///
/// Whatever the setting, views are taken again, so that only the memory behind them is kept. In a
/// pipeline what depends on weights alone is recomputed too, since a stash would hold it many
/// times.
class ForwardValues {
 public:
  ForwardValues(TrainingEditor& editor, BackwardWriter& writer, Recompute recompute);

  /// The value as the backward ops of the op that is being served can read it.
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
  std::vector<bool> m_is_of_weights;  ///< By forward value: whether it depends on weights alone.
  std::map<Key, ValueId> m_known;
};

}  // namespace tilesim::compiler
