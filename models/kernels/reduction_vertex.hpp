#pragma once

#include "models/kernels/reduction.hpp"

namespace tilesim {

/// What every reduction vertex has: a function, its types, and perhaps a scale and an update.
/// Bundle counts in the derived classes are those of PopLibs's assembly, launch apart.
class ReductionVertex : public Vertex {
 public:
  Codelet codelet() const final;

 protected:
  explicit ReductionVertex(const ReductionTask& task)
      : m_kind(task.kind), m_parameters(task.parameters) {}

  Specialisation kind() const { return m_kind; }
  const ReduceParameters& parameters() const { return m_parameters; }
  bool reads_halves() const { return m_parameters.input == ElementType::Half; }
  bool writes_halves() const { return m_parameters.output == ElementType::Half; }

  Bytes with_scale(Count state_bytes) const;
  void visit_scale(const OperandVisitor& visit) const;
  Access output_access() const { return m_parameters.update ? Access::Update : Access::Write; }

  /// Loading the scale, once.
  Count scale_bundles() const;

  /// Reading the old value, for each block of outputs that is stored.
  Count update_bundles() const;

  /// Loading so many elements and combining each into a result.
  Demand demand_of(Count elements) const;

 private:
  Specialisation m_kind;
  ReduceParameters m_parameters;
};

}  // namespace tilesim
