#pragma once

#include "models/compiler/evaluate.hpp"

namespace tilesim::input {

/// The values of a workload's tensors, from their files, their numbers or the seed.
class SourceValues {
 public:
  explicit SourceValues(const compiler::Workload& workload);

  /// A tensor's values in one step on one replica. Steps and replicas with the same values get the
  /// same pointer.
  std::shared_ptr<const Array> at(Count tensor, Count step = 0, Count replica = 0) const;

  /// Every tensor's values in one step.
  std::vector<compiler::PerReplica<Array>> in_step(Count step) const;

  bool change_with_steps() const;

  /// Names the tensors that were found to be clipped only when their values were read, if any were.
  std::vector<std::string> notes() const;

 private:
  Array held_values(const compiler::Source& source);
  bool changes(Count tensor) const;

  const compiler::Workload& m_workload;
  /// Each tensor's values, or null if they are generated on demand.
  std::vector<std::shared_ptr<const Array>> m_held;
  std::vector<const compiler::Source*> m_newly_clipped;
};

/// Reads a tensor's file. `type` is that of one step on one replica, so the result may have further
/// leading axes.
Array file_values(const compiler::FileData& file, TensorType type);

/// Names the tensors that are known to be clipped before any values are read, if there are such.
std::vector<std::string> clipping_notes(const compiler::Workload& workload);

}  // namespace tilesim::input
