#pragma once

#include <vector>

#include "models/program/vertex.hpp"

namespace tilesim::kernels {

/// One buffer of a tensor that has several copies on a tile.
struct SwappedBuffer {
  Count elements = 0;
  VariableId working{};
  std::vector<VariableId> waiting{};
};

/// Swaps each working buffer with the waiting one that a counter picks, and moves the counter on.
/// So the copies take turns at the working buffers' addresses.
class SwapVertex final : public Vertex {
 public:
  SwapVertex(ElementType type, std::vector<SwappedBuffer> buffers, VariableId counter)
      : m_type(type), m_buffers(std::move(buffers)), m_counter(counter) {}

  Codelet codelet() const override { return {"swap"}; }
  Bytes state_bytes() const override;
  void for_each_operand(const OperandVisitor& visit) const override;
  Work work(const WorkContext& context) const override;
  void run(TileMemory& memory, const WorkContext& context) const override;

 private:
  ElementType m_type;
  std::vector<SwappedBuffer> m_buffers;
  VariableId m_counter;
};

}  // namespace tilesim::kernels
