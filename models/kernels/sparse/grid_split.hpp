#pragma once

#include <boost/container/small_vector.hpp>

#include "models/tensor/interval.hpp"

namespace tilesim {

/// One worker's part of a grid.
struct GridPart {
  Interval rows;
  Interval columns;

  Count size() const { return rows.size() * columns.size(); }
};

inline constexpr std::size_t usual_workers = 6;
using GridParts = boost::container::small_vector<GridPart, usual_workers>;

/// PopLibs's way to share a grid among workers: equal rectangles, of which the last each way takes
/// the remainder, and then the largest is halved while workers are idle.
GridParts grid_split(Count rows, Count columns, Count workers);

}  // namespace tilesim
