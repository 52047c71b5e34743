#pragma once

#include <algorithm>
#include <vector>

#include "models/core/units.hpp"

namespace tilesim::compiler {

/// The bytes that a `memory_proportion` allows, on a tile with this much memory.
inline Bytes bytes_allowed(double proportion, Bytes memory) {
  return Bytes(static_cast<Count>(proportion * static_cast<double>(memory.count())));
}

/// Empties a priority queue that has its worst candidate on top, and returns their choices best
/// first.
template <class Queue>
auto best_first(Queue candidates) {
  std::vector<decltype(Queue::value_type::choice)> choices;
  for (; !candidates.empty(); candidates.pop()) {
    choices.push_back(candidates.top().choice);
  }
  std::ranges::reverse(choices);
  return choices;
}

}  // namespace tilesim::compiler
