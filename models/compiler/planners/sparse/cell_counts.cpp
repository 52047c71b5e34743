#include "models/compiler/planners/sparse/cell_counts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tilesim::compiler::sparse {
namespace {

/// The furthest that any surplus moves, if each goes to ever lower indices, wrapping round, until
/// negative surpluses (free room) absorb it.
Count furthest_flow(std::span<const Count> surpluses) {
  const Count ring = std::ssize(surpluses);
  Count carried = 0;
  Count distance = 0;
  Count furthest = 0;
  for (Count step = 2 * ring - 1; step >= 0; --step) {
    distance = carried > 0 ? distance + 1 : 0;
    furthest = std::max(furthest, distance);
    carried = std::max<Count>(carried + surpluses[step % ring], 0);
  }
  return std::min(furthest, ring - 1);
}

Spill spill_in_group(std::span<const CellCount> cells, const Xyz& partition, Count bucket_entries) {
  Spill spill;
  Count room = 0;
  Count overfull_buckets = 0;
  Interval extremes;  // The least and the greatest surplus.
  std::vector<Count> of_rows;
  std::vector<Count> surpluses(partition.y);
  for (Count x = 0; x < partition.x; ++x) {
    for (Count y = 0; y < partition.y; ++y) {
      surpluses[y] = cells[x * partition.y + y].entries - bucket_entries * partition.z;
      spill.entries += std::max<Count>(surpluses[y], 0);
      room += std::max<Count>(-surpluses[y], 0);
      extremes = {std::min(extremes.begin, surpluses[y]), std::max(extremes.end, surpluses[y])};
      overfull_buckets += std::clamp<Count>(surpluses[y], 0, partition.z);
    }
    spill.reach.y = std::max(spill.reach.y, 1 + furthest_flow(surpluses));
    of_rows.push_back(std::accumulate(surpluses.begin(), surpluses.end(), Count{0}));
  }
  spill.reach.x = 1 + furthest_flow(of_rows);
  spill.reach.y = spill.reach.x > 1 ? partition.y : spill.reach.y;
  const Count other_buckets = std::max<Count>(partition.product() - overfull_buckets, 1);
  spill.subgroups =
      std::max(overfull_buckets, scaled_up(other_buckets, spill.entries, std::max<Count>(room, 1)));
  spill.largest = ceil_div(std::min(-extremes.begin, extremes.end), partition.z);
  return spill;
}

}  // namespace

CellCounts::Sums CellCounts::sums_for(Count width) const {
  const Count rows = m_pattern.rows_per_group();
  std::vector<CellCount> above(ceil_div(m_pattern.columns, width));
  Sums sums;
  const Count most_parts = std::max<Count>(m_tiles / m_pattern.groups / std::ssize(above), 1);
  for (const Count parts : useful_splits(rows, most_parts)) {
    for (Count group = 0; group < m_pattern.groups; ++group) {
      for (Count part = 0; part <= parts; ++part) {
        sums.try_emplace(group * rows + std::min(part * ceil_div(rows, parts), rows));
      }
    }
  }
  Count row = 0;
  for (auto& [end, counts] : sums) {
    for (; row < end; ++row) {
      Count last_part = -1;
      for (Count i = m_pattern.row_starts[row]; i < m_pattern.row_starts[row + 1]; ++i) {
        const Count part = m_pattern.column_of[i] / static_cast<std::int32_t>(width);
        ++above[part].entries;
        above[part].rows += std::exchange(last_part, part) != part ? 1 : 0;
      }
    }
    counts = above;
  }
  return sums;
}

std::vector<CellCount> CellCounts::of(const Geometry& geometry) {
  const Xyz& own = geometry.per_tile;
  if (!m_by_width.contains(own.y)) {
    m_by_width.emplace(own.y, sums_for(own.y));
  }
  const Sums& sums = m_by_width.at(own.y);
  std::vector<CellCount> cells;
  for (Count first = 0, end = 0; first < m_pattern.rows(); first = end) {
    const Count end_of_group = round_up(first + 1, m_pattern.rows_per_group());
    end = std::min(first + own.x, end_of_group);
    const std::vector<CellCount>& top = sums.at(first);
    const std::vector<CellCount>& bottom = sums.at(end);
    for (std::size_t part = 0; part < top.size(); ++part) {
      cells.push_back(
          {bottom[part].entries - top[part].entries, bottom[part].rows - top[part].rows});
    }
  }
  return cells;
}

Count expected_distinct(Count values, Count draws) {
  const double missed = std::pow(1 - 1 / static_cast<double>(values), static_cast<double>(draws));
  return std::llround(static_cast<double>(values) * (1 - missed));
}

Spill expected_spill(std::span<const CellCount> cells, const Xyz& partition, Count bucket_entries) {
  const Count cells_per_group = partition.x * partition.y;
  Spill all;
  for (Count first = 0; first < std::ssize(cells); first += cells_per_group) {
    const Spill spill =
        spill_in_group(cells.subspan(first, cells_per_group), partition, bucket_entries);
    all.reach.x = std::max(all.reach.x, spill.reach.x);
    all.reach.y = std::max(all.reach.y, spill.reach.y);
    all.entries += spill.entries;
    all.subgroups += spill.subgroups;
    all.largest = std::max(all.largest, spill.largest);
  }
  return all;
}

}  // namespace tilesim::compiler::sparse
