#pragma once

#include <boost/container/small_vector.hpp>

#include "models/tensor/interval.hpp"

namespace tilesim::kernels {

/// One worker's part of a grid.
struct GridPart {
  Interval rows;
  Interval columns;

  Count size() const { return rows.size() * columns.size(); }
};

inline constexpr std::size_t usual_workers = 6;
using GridParts = boost::container::small_vector<GridPart, usual_workers>;

/// Divides a grid among workers as PopLibs does. It cuts equal rectangles, of which the last in
/// each direction takes the remainder. While a worker is idle, it halves the largest.
GridParts grid_split(Count rows, Count columns, Count workers);

}  // namespace tilesim::kernels
