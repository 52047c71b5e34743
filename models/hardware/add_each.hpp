#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "models/core/count.hpp"

namespace tilesim::hardware {

/// `totals[i]` += `parts[i]` * `times`, for figures that have an `add`, such as `Counters`.
template <class Figures>
void add_each(std::type_identity_t<std::span<Figures>> totals, const std::vector<Figures>& parts,
              Count times) {
  for (std::size_t i = 0; i < parts.size(); ++i) {
    totals[i].add(parts[i], times);
  }
}

}  // namespace tilesim::hardware
