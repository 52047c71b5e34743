#pragma once

#include <vector>

#include "models/program/vertex.hpp"

namespace tilesim::kernels {

/// A vertex that copies regions of one type within a tile, on all its workers. No destination may
/// also be a source.
class CopyVertex final : public Vertex {
 public:
  CopyVertex(ElementType type, std::vector<Copy> copies)
      : m_type(type), m_copies(std::move(copies)) {}

  Codelet codelet() const override { return {"copy"}; }
  Bytes state_bytes() const override;
  void for_each_operand(const OperandVisitor& visit) const override;
  Work work(const WorkContext& context) const override;
  bool works_like(const Vertex& other) const override;
  void run(TileMemory& memory, const WorkContext& context) const override;

 private:
  ElementType m_type;
  std::vector<Copy> m_copies;
};

}  // namespace tilesim::kernels
