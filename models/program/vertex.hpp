#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <typeinfo>

#include "models/program/tile_memory.hpp"
#include "models/program/work.hpp"

namespace tilesim {

enum class Access : std::uint8_t { Read, Write, Update };

using OperandVisitor = std::function<void(const Region&, Access)>;

/// Identifies a vertex's code. A tile holds each codelet once, however many vertices run it.
struct Codelet {
  std::string_view name;
  Count variant = 0;
  ElementType input{};
  ElementType output{};

  bool operator==(const Codelet&) const = default;
};

/// One task of a compute set, on one tile. `run` computes its values, and `work` describes its
/// instructions, so that the tile can time it without values.
class Vertex {
 public:
  virtual ~Vertex() = default;

  virtual Codelet codelet() const = 0;
  virtual Bytes state_bytes() const = 0;
  virtual void for_each_operand(const OperandVisitor& visit) const = 0;
  virtual Work work(const WorkContext& context) const = 0;
  /// Whether its compute set is a stage of a reduction.
  virtual bool is_reduction() const { return false; }
  /// Whether the iteration changes the amount of its work, and not only its addresses.
  virtual bool work_varies() const { return false; }
  /// Whether `other` surely has the same codelet, the same work and operands of the same sizes.
  /// Tiles whose vertices all work alike are timed only once.
  virtual bool works_like(const Vertex& /*other*/) const { return false; }
  virtual void run(TileMemory& memory, const WorkContext& context) const = 0;

  /// This vertex, if it is exactly of that class, and otherwise null.
  template <class Kind>
  const Kind* as() const {
    return typeid(*this) == typeid(Kind) ? static_cast<const Kind*>(this) : nullptr;
  }
};

}  // namespace tilesim
