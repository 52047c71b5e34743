#include "models/compiler/planners/static_sparse/shares.hpp"

#include <algorithm>
#include <utility>

namespace tilesim::compiler::static_sparse {
namespace {

/// One tile's share. `last_users` holds, for each column, the last tile that was found to use it.
Share share_of(Count tile, Interval run, std::span<const Entry> entries,
               std::vector<Count>& last_users) {
  Share share{tile, run};
  for (const Entry& entry : entries.subspan(run.begin, run.size())) {
    if (share.rows.empty() || share.rows.back() != entry.row) {
      share.rows.push_back(entry.row);
      share.row_sizes.push_back(0);
    }
    ++share.row_sizes.back();
    if (std::exchange(last_users[entry.column], tile) != tile) {
      share.columns.push_back(entry.column);
    }
  }
  std::ranges::sort(share.columns);
  return share;
}

}  // namespace

std::vector<Entry> entries_by_band(const Matrix& matrix, std::span<const Band> bands) {
  std::vector<std::size_t> band_of(matrix.all_columns());
  std::vector<Count> next_place;
  for (const Band& band : bands) {
    for (Count position = band.columns.begin; position < band.columns.end; ++position) {
      band_of[matrix.columns[position]] = next_place.size();
    }
    next_place.push_back(band.entries.begin);
  }
  std::vector<Entry> entries(matrix.pattern.entries());
  for (const Count row : matrix.rows) {
    const Interval own = matrix.pattern.entries_of(row);
    for (Count entry = own.begin; entry < own.end; ++entry) {
      const Count column = matrix.column_of(row, entry);
      entries[next_place[band_of[column]]++] = {static_cast<std::int32_t>(row),
                                                static_cast<std::int32_t>(column),
                                                static_cast<std::int32_t>(entry)};
    }
  }
  return entries;
}

std::vector<Share> shares_of(std::span<const Entry> entries, std::span<const Band> bands,
                             Count tiles, Count all_columns) {
  const std::vector<Count> counts = tiles_by_band(bands, tiles).value();
  std::vector<Count> last_users(all_columns, -1);
  std::vector<Share> shares;
  Count first_tile = 0;
  for (std::size_t band = 0; band < bands.size(); ++band) {
    const Interval all = bands[band].entries;
    const Count each = ceil_div(all.size(), counts[band]);
    Count tile = first_tile;
    for (Count first = all.begin; first < all.end; first += each) {
      shares.push_back(
          share_of(tile++, {first, std::min(first + each, all.end)}, entries, last_users));
    }
    first_tile += counts[band];
  }
  return shares;
}

}  // namespace tilesim::compiler::static_sparse
