#pragma once

#include "models/compile/workload.hpp"

namespace tilesim {

/// The values of a workload's tensors, from their files, their numbers or the seed.
class SourceValues {
 public:
  explicit SourceValues(const Workload& workload);

  /// One pointer for all the steps and replicas that have the same.
  std::shared_ptr<const Array> at(Count tensor, Count step = 0, Count replica = 0) const;

  /// By tensor.
  std::vector<PerReplica<Array>> in_step(Count step) const;

  bool change_with_steps() const;

 private:
  bool changes(Count tensor) const;

  const Workload& m_workload;
  std::vector<std::shared_ptr<const Array>> m_held;  ///< By tensor. Null for a random stream.
};

}  // namespace tilesim
