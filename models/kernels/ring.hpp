#pragma once

#include <cstdint>
#include <vector>

#include "models/program/vertex.hpp"

namespace tilesim::kernels {

/// What a vertex does with the current slot of a ring.
enum class RingAccess : std::uint8_t { Swap, Store, Load };

/// One buffer of a tensor that has several copies on a tile.
struct RingBuffer {
  Count elements = 0;
  VariableId working{};
  std::vector<VariableId> slots{};
};

/// A vertex that copies between each working buffer and the slot that a counter picks, and then
/// advances the counter. So the slots take turns at the working buffers' addresses.
class RingVertex final : public Vertex {
 public:
  RingVertex(RingAccess access, ElementType type, std::vector<RingBuffer> buffers,
             VariableId counter)
      : m_access(access), m_type(type), m_buffers(std::move(buffers)), m_counter(counter) {}

  Codelet codelet() const override { return {"ring", index(m_access)}; }
  Bytes state_bytes() const override;
  void for_each_operand(const OperandVisitor& visit) const override;
  Work work(const WorkContext& context) const override;
  void run(TileMemory& memory, const WorkContext& context) const override;

 private:
  RingAccess m_access;
  ElementType m_type;
  std::vector<RingBuffer> m_buffers;
  VariableId m_counter;
};

}  // namespace tilesim::kernels
