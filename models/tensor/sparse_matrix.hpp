#pragma once

#include <cstdint>
#include <vector>

#include "models/core/count.hpp"

namespace tilesim {

/// A matrix as a file gives it. An entry is part of the pattern even if its value is zero.
struct SparseMatrix {
  struct Entry {
    std::int32_t row = 0;
    std::int32_t column = 0;
    float value = 0;

    bool operator==(const Entry&) const = default;
  };

  Count rows = 0;
  Count columns = 0;
  std::vector<Entry> entries{};  ///< Sorted by row and then column, with no duplicates.
};

}  // namespace tilesim
