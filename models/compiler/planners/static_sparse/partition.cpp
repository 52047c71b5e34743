#include "models/compiler/planners/static_sparse/partition.hpp"

#include <algorithm>

namespace tilesim::compiler::static_sparse {

std::vector<Band> bands_of(const Matrix& matrix, Count most) {
  const std::vector<Count>& before = matrix.entries_before;
  const Count even = ceil_div(before.back(), most);
  std::vector<Band> bands;
  for (Count begin = 0; begin < std::ssize(matrix.columns);) {
    const Count wanted = std::min(before[begin] + even, before.back());
    const Count end = std::ranges::lower_bound(before, wanted) - before.begin();
    bands.push_back({{begin, end}, {before[begin], before[end]}});
    begin = end;
  }
  return bands;
}

std::optional<std::vector<Part>> parts_of(Count batch, Count grain, Count parts, Count tiles) {
  const Count grains = ceil_div(batch, grain);
  const Count grains_each = ceil_div(grains, parts);
  const Count pairs = std::max<Count>(tiles / 2, 1);
  const Count proportional = scaled_up(pairs, grains_each, grains);
  const Count pairs_each = std::max(ceil_div(pairs, parts), proportional - 1);
  if ((parts - 1) * grains_each >= grains || (parts - 1) * pairs_each >= pairs) {
    return std::nullopt;
  }
  const Count batch_each = grains_each * grain;
  const Count tiles_each = 2 * pairs_each;
  std::vector<Part> listed;
  for (Count i = 0; i < parts; ++i) {
    listed.push_back(
        {{i * batch_each, (i + 1) * batch_each}, {i * tiles_each, (i + 1) * tiles_each}});
  }
  listed.back().batch.end = grains * grain;
  listed.back().tiles.end = tiles;
  return listed;
}

std::optional<std::vector<Count>> tiles_by_band(std::span<const Band> bands, Count tiles) {
  std::vector<Count> counts;
  Count left = tiles;
  for (const Band& band : bands) {
    const Count pairs = scaled(tiles, band.entries.size(), bands.back().entries.end) / 2;
    counts.push_back(&band == &bands.back() ? left : 2 * std::max<Count>(pairs, 1));
    if (left <= 0) {
      return std::nullopt;
    }
    left -= counts.back();
  }
  return counts;
}

}  // namespace tilesim::compiler::static_sparse
