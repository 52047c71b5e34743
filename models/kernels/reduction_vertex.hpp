#pragma once

#include "models/kernels/reduction.hpp"

namespace tilesim::kernels {

/// The base of the reduction vertices, which holds the function, the types, the scale and the
/// update. The derived classes count the bundles of PopLibs's assembly, excluding the launch.
class ReductionVertex : public Vertex {
 public:
  Codelet codelet() const final;
  bool is_reduction() const final { return true; }

 protected:
  explicit ReductionVertex(const ReductionTask& task)
      : m_kind(task.kind), m_parameters(task.parameters) {}

  Specialisation kind() const { return m_kind; }
  const ReduceParameters& parameters() const { return m_parameters; }
  bool reads_halves() const { return m_parameters.input == ElementType::Half; }
  bool writes_halves() const { return m_parameters.output == ElementType::Half; }

  /// Whether the two differ at most in their operands.
  bool has_same_kernel(const ReductionVertex& other) const;

  Bytes with_scale(Count state_bytes) const;
  void visit_scale(const OperandVisitor& visit) const;
  Access output_access() const { return m_parameters.update ? Access::Update : Access::Write; }

  /// The bundles to load the scale, once per vertex.
  Count scale_bundles() const;

  /// The bundles to read the old value, per block of outputs stored.
  Count update_bundles() const;

  /// The demand of loading `elements` and combining each into a result.
  Demand demand_of(Count elements) const;

 private:
  Specialisation m_kind;
  ReduceParameters m_parameters;
};

}  // namespace tilesim::kernels
