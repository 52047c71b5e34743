#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "models/program/vertex.hpp"

namespace tilesim {

/// A small number that names a vertex's work in one iteration. In one compute set, equal keys stand
/// for equal work on operands of equal sizes, whatever the tile and the iteration.
using WorkKey = std::uint32_t;

/// Writes an iteration's key for each vertex of a compute set, in the order of their positions.
using WorkKeys = std::function<void(Count iteration, std::span<WorkKey>)>;

/// A vertex whose work varies with the iteration, but among few alternatives. Naming the one that
/// applies is far quicker than describing it, and the hardware then times each only once.
class KeyedVertex : public Vertex {
 public:
  bool work_varies() const final { return true; }

  /// Null if it has none. Otherwise they cover the whole compute set, which has one vertex on each
  /// of its tiles.
  virtual const WorkKeys* work_keys() const = 0;
  /// Its place among those keys.
  virtual Count position() const = 0;
};

}  // namespace tilesim
