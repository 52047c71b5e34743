#pragma once

#include "models/compiler/evaluate.hpp"

namespace tilesim::input {

/// The values of a workload's tensors, from their files, their numbers or the seed.
class SourceValues {
 public:
  explicit SourceValues(const compiler::Workload& workload);

  /// One pointer for all the steps and replicas that have the same.
  std::shared_ptr<const Array> at(Count tensor, Count step = 0, Count replica = 0) const;

  /// By tensor.
  std::vector<compiler::PerReplica<Array>> in_step(Count step) const;

  bool change_with_steps() const;

  /// Names the tensors that were found to be clipped only when their values were read, if any were.
  std::vector<std::string> notes() const;

 private:
  Array held_values(const compiler::Source& source);
  bool changes(Count tensor) const;

  const compiler::Workload& m_workload;
  std::vector<std::shared_ptr<const Array>> m_held;  ///< By tensor. Null if they are made anew.
  std::vector<const compiler::Source*> m_newly_clipped;
};

/// `type` is for one step and replica.
Array file_values(const compiler::FileData& file, TensorType type);

/// Names the tensors that are known to be clipped before any values are read, if there are such.
std::vector<std::string> clipping_notes(const compiler::Workload& workload);

}  // namespace tilesim::input
