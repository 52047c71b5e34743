#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "models/program/tile_memory.hpp"
#include "models/program/work.hpp"

namespace tilesim {

enum class Access : std::uint8_t { Read, Write, Update };

using OperandVisitor = std::function<void(const Region&, Access)>;

/// Names a vertex's code. A tile holds each once, however many vertices run it.
struct Codelet {
  std::string_view name;
  Count variant = 0;
  ElementType input{};
  ElementType output{};

  bool operator==(const Codelet&) const = default;
};

/// A task on one tile: the values that it computes, and the work that it presents.
class Vertex {
 public:
  virtual ~Vertex() = default;

  virtual Codelet codelet() const = 0;
  virtual Bytes state_bytes() const = 0;
  virtual void for_each_operand(const OperandVisitor& visit) const = 0;
  virtual Work work(const WorkContext& context) const = 0;
  virtual void run(TileMemory& memory, const WorkContext& context) const = 0;
};

}  // namespace tilesim
