#pragma once

#include "models/kernels/reduction_vertex.hpp"

namespace tilesim::kernels {

/// The reduction vertex for outputs that each reduce one contiguous run. It covers the Continuous
/// kind, and SingleInput, a special case with a leaner loop.
class ContinuousReduction final : public ReductionVertex {
 public:
  explicit ContinuousReduction(const ReductionTask& task);

  Bytes state_bytes() const override;
  void for_each_operand(const OperandVisitor& visit) const override;
  Work work(const WorkContext& context) const override;
  bool works_like(const Vertex& other) const override;
  void run(TileMemory& memory, const WorkContext& context) const override;

 private:
  Count output_bundles() const;
  Block vector_loop(Count output) const;
  Block scalar_loop() const;
  Block single_input_loop() const;

  VariableId m_input;
  VariableId m_output;
  Count m_input_offset;
  Count m_output_offset;
  std::uint16_t m_outputs;
  std::uint16_t m_length;
};

}  // namespace tilesim::kernels
