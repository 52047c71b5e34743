#pragma once

#include <optional>

#include "models/program/vertex.hpp"

namespace tilesim {

/// A vertex whose work varies with the iteration, but among few alternatives. It names the one that
/// applies, which is far quicker than describing it, so the hardware times each only once.
class KeyedVertex : public Vertex {
 public:
  bool work_varies() const final { return true; }

  /// A small number that names an iteration's work, if it has one. In one compute set, equal keys
  /// stand for equal work on operands of equal sizes, whatever the tile and the iteration.
  virtual std::optional<Count> work_key(Count iteration) const = 0;
};

}  // namespace tilesim
