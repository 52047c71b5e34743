#include "models/compiler/planners/sparse/partitioner.hpp"

#include <algorithm>
#include <tuple>

namespace tilesim::compiler::sparse {
namespace {

std::vector<std::vector<RowRun>> rows_by_cell(const Pattern& pattern, const Geometry& geometry) {
  const Xyz& own = geometry.per_tile;
  std::vector<std::vector<RowRun>> cells(geometry.cells());
  for (Count row = 0; row < pattern.rows(); ++row) {
    const Count group = row / geometry.grains.x;
    const Count x_part = row % geometry.grains.x / own.x;
    const Count first_cell = (group * geometry.partition().x + x_part) * geometry.partition().y;
    const Interval entries = pattern.entries_of(row);
    for (Count begin = entries.begin, end = begin; begin < entries.end; begin = end) {
      const Count part = pattern.column_of[begin] / own.y;
      while (end < entries.end && pattern.column_of[end] < (part + 1) * own.y) {
        ++end;
      }
      cells[first_cell + part].push_back({row, {begin, end}});
    }
  }
  return cells;
}

Count entries_in(std::span<const RowRun> rows) {
  Count entries = 0;
  for (const RowRun& run : rows) {
    entries += run.entries.size();
  }
  return entries;
}

class Partitioner {
 public:
  Partitioner(const Geometry& geometry, const BucketSizes& sizes)
      : m_parts(geometry.partition()),
        m_format(geometry.meta_format(false)),
        m_buckets(geometry.buckets()),
        m_room(geometry.buckets(), {sizes.words - 1, sizes.blocks}),
        m_spilt(geometry.buckets()) {}

  std::optional<std::vector<Bucket>> run(std::span<const std::vector<RowRun>> cells) && {
    for (Count cell = 0; cell < std::ssize(cells); ++cell) {
      fill_cell(cell, cells[cell]);
    }
    // Spills go to the cell, then to its row of cells, and then anywhere in its group.
    for (const Count scope : {m_parts.z, m_parts.y * m_parts.z, m_parts.product()}) {
      for (const bool splits_rows : {false, true}) {
        for (Count first = 0; first < std::ssize(m_buckets); first += scope) {
          sweep({first, first + scope}, splits_rows);
        }
      }
    }
    if (!std::ranges::all_of(m_spilt, [](const auto& rows) { return rows.empty(); })) {
      return std::nullopt;
    }
    return std::move(m_buckets);
  }

 private:
  struct Room {
    Count words;
    Count blocks;
  };

  bool fits(Count bucket, Count rows, Count entries) const {
    return entries <= m_room[bucket].blocks &&
           m_format.most_words(rows, entries) <= m_room[bucket].words;
  }

  void store(Count bucket, Count cell, std::vector<RowRun> rows) {
    if (!rows.empty()) {
      const Count entries = entries_in(rows);
      m_room[bucket].words -= m_format.most_words(std::ssize(rows), entries);
      m_room[bucket].blocks -= entries;
      m_buckets[bucket].push_back({cell, std::move(rows)});
    }
  }

  /// Divides a cell's entries among its buckets in equal runs, which may cut rows.
  void fill_cell(Count cell, std::span<const RowRun> rows) {
    const Count total = entries_in(rows);
    const Count runs = total == 0 ? 0 : ceil_div(total, ceil_div(total, m_parts.z));
    Count used = 0;  // The entries already taken from the first remaining row.
    for (Count k = 0; k < runs; ++k) {
      std::vector<RowRun> own;
      for (Count wanted = (k + 1) * total / runs - k * total / runs; wanted > 0;) {
        const Interval entries = rows.front().entries;
        const Count taken = std::min(wanted, entries.size() - used);
        own.push_back({rows.front().row, {entries.begin + used, entries.begin + used + taken}});
        wanted -= taken;
        used = (used + taken) % entries.size();
        rows = rows.subspan(used == 0 ? 1 : 0);
      }
      keep_what_fits(cell * m_parts.z + k, std::move(own));
    }
  }

  /// Stores the leading rows that fit. The others become the bucket's overflow list, which is later
  /// placed last row first.
  void keep_what_fits(Count bucket, std::vector<RowRun> rows) {
    Count kept = std::ssize(rows);
    for (Count entries = entries_in(rows); kept > 0 && !fits(bucket, kept, entries);) {
      entries -= rows[--kept].entries.size();
    }
    m_spilt[bucket].assign(rows.begin() + kept, rows.end());
    rows.resize(kept);
    store(bucket, bucket / m_parts.z, std::move(rows));
  }

  /// Places the overflow of a range of buckets within that range, largest first. Each tries its own
  /// bucket and then lower numbers, wrapping round.
  void sweep(Interval range, bool splits_rows) {
    std::vector<std::tuple<Count, Count, Count>> queue;
    for (Count owner = range.begin; owner < range.end; ++owner) {
      if (const Count entries = entries_in(m_spilt[owner]); entries > 0) {
        queue.emplace_back(-m_format.most_words(std::ssize(m_spilt[owner]), entries), -entries,
                           owner);
      }
    }
    std::ranges::sort(queue);
    for (const auto& [words, entries, owner] : queue) {
      for (Count step = 0; step < range.size() && !m_spilt[owner].empty(); ++step) {
        spill_into(owner, owner - step + (owner - step < range.begin ? range.size() : 0),
                   splits_rows);
      }
    }
  }

  /// Moves as much of `owner`'s overflow as fits into `bucket`, as a new subgroup.
  void spill_into(Count owner, Count bucket, bool splits_rows) {
    std::vector<RowRun>& spilt = m_spilt[owner];
    std::vector<RowRun> taken;
    Count entries = 0;
    while (!spilt.empty() &&
           fits(bucket, std::ssize(taken) + 1, entries + spilt.back().entries.size())) {
      entries += spilt.back().entries.size();
      taken.push_back(spilt.back());
      spilt.pop_back();
    }
    const Count tail = m_room[bucket].blocks - entries;
    if (splits_rows && !spilt.empty() && tail > 0 && tail < spilt.back().entries.size() &&
        fits(bucket, std::ssize(taken) + 1, entries + tail)) {
      Interval& row = spilt.back().entries;
      taken.push_back({spilt.back().row, {row.end - tail, row.end}});
      row.end -= tail;
    }
    std::ranges::reverse(taken);
    store(bucket, owner / m_parts.z, std::move(taken));
  }

  Xyz m_parts;
  kernels::MetaFormat m_format;
  std::vector<Bucket> m_buckets;
  std::vector<Room> m_room;
  std::vector<std::vector<RowRun>> m_spilt;  ///< The overflow list of each bucket.
};

}  // namespace

Count Overflow::visits() const {
  return std::count(has_x_distance.begin(), has_x_distance.end(), true) * reach.y - 1;
}

std::optional<std::vector<Bucket>> partition(const Pattern& pattern, const Geometry& geometry,
                                             const BucketSizes& sizes) {
  return Partitioner(geometry, sizes).run(rows_by_cell(pattern, geometry));
}

Overflow overflow_of(std::span<const Bucket> buckets, const Geometry& geometry) {
  const Xyz& parts = geometry.partition();
  std::vector<bool> has_x_distance(parts.x);
  has_x_distance.front() = true;
  Xyz furthest{0, 0, 0};
  for (Count bucket = 0; bucket < std::ssize(buckets); ++bucket) {
    const Xyz holder = geometry.position_of(bucket);
    for (const CellRows& subgroup : buckets[bucket]) {
      const Count owner = subgroup.cell * parts.z;
      const Xyz distance = geometry.position_of(geometry.shifted(owner, {-holder.x, -holder.y, 0}));
      has_x_distance[distance.x] = true;
      furthest = std::max(furthest, distance);
    }
  }
  has_x_distance.resize(furthest.x + 1);
  return {{furthest.x + 1, furthest.x == 0 ? furthest.y + 1 : parts.y, parts.z}, has_x_distance};
}

}  // namespace tilesim::compiler::sparse
