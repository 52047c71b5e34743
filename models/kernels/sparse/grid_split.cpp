#include "models/kernels/sparse/grid_split.hpp"

#include <algorithm>

namespace tilesim::kernels {

GridParts grid_split(Count rows, Count columns, Count workers) {
  const Count share = ceil_div(rows * columns, workers);
  const Count height = std::min(ceil_div(share, columns), rows);
  const Count width = std::min(ceil_div(share, height), columns);
  GridParts parts;
  for (Count top = 0; top + height <= rows; top += height) {
    for (Count left = 0; left + width <= columns; left += width) {
      parts.push_back({{top, top + 2 * height > rows ? rows : top + height},
                       {left, left + 2 * width > columns ? columns : left + width}});
    }
  }
  while (std::ssize(parts) < workers) {
    GridPart& largest = *std::ranges::max_element(parts, {}, &GridPart::size);
    if (largest.size() == 1) {
      break;
    }
    GridPart rest = largest;
    const auto side =
        largest.rows.size() > largest.columns.size() ? &GridPart::rows : &GridPart::columns;
    (rest.*side).begin = (largest.*side).end = (rest.*side).begin + (rest.*side).size() / 2;
    parts.push_back(rest);
  }
  return parts;
}

}  // namespace tilesim::kernels
