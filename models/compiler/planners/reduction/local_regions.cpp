#include "models/compiler/planners/reduction/local_regions.hpp"

#include "models/compiler/planners/reduction/specialise.hpp"
#include "models/core/stretches.hpp"

namespace tilesim::compiler::reduction {
namespace {

PartialsPattern narrowed(PartialsPattern pattern, Interval columns) {
  pattern.rows.offset += (columns.begin - pattern.columns.begin) * pattern.inner;
  pattern.columns = columns;
  return pattern;
}

/// Extends a pattern by `next`, which has the same columns, if one stride describes the rows of
/// both. Returns whether it did.
bool extend_rows(PartialsPattern& pattern, const PartialsPattern& next) {
  kernels::RegularPartials& rows = pattern.rows;
  const kernels::RegularPartials& more = next.rows;
  if (rows.variable != more.variable || rows.groups > 1 || more.groups > 1) {
    return false;
  }
  if (pattern.columns.size() == 1 && rows.outer == 1 && more.outer == 1 &&
      rows.offset + pattern.inner == more.offset) {
    pattern.inner += next.inner;
    return true;
  }
  const Count known_stride = more.outer > 1 ? more.stride : more.offset - rows.offset;
  const Count stride = rows.outer > 1 ? rows.stride : known_stride;
  if (pattern.inner != next.inner || (more.outer > 1 && more.stride != stride) ||
      more.offset != rows.offset + rows.outer * stride) {
    return false;
  }
  rows.outer += more.outer;
  rows.stride = stride;
  return true;
}

kernels::ReductionRegion region_of(const PartialsPattern& pattern) {
  return {.width = pattern.columns.size(), .inner = pattern.inner, .partials = pattern.rows};
}

/// Combines patterns of the same columns. They have the same inner factor, unless there is only one
/// column.
kernels::ReductionRegion region_of(std::vector<PartialsPattern>& patterns) {
  std::ranges::sort(patterns, {}, [](const PartialsPattern& pattern) {
    return std::pair(pattern.rows.variable, pattern.rows.offset);
  });
  std::size_t last = 0;
  for (const PartialsPattern& pattern : std::span(patterns).subspan(1)) {
    if (!extend_rows(patterns[last], pattern)) {
      patterns[++last] = pattern;
    }
  }
  kernels::ReductionRegion region = region_of(patterns.front());
  if (last > 0) {
    kernels::IrregularPartials slices;
    for (const PartialsPattern& pattern : std::span(patterns).first(last + 1)) {
      std::ranges::copy(region_of(pattern).slices(), std::back_inserter(slices));
    }
    region.inner = region.width == 1 ? 1 : region.inner;
    region.partials = std::move(slices);
  }
  return region;
}

/// Extends a region by the columns of `next`, if they follow its own in every row. Returns whether
/// it did.
bool widen(LocalRegion& local, const LocalRegion& next) {
  if (local.placement.columns.end != next.placement.columns.begin ||
      local.region.inner != next.region.inner || !side_by_side(local.region, next.region)) {
    return false;
  }
  local.region.width += next.region.width;
  local.placement.columns.end = next.placement.columns.end;
  return true;
}

/// Sweeps one tile's columns, and cuts them wherever a pattern begins or ends.
class RegionSweep {
 public:
  explicit RegionSweep(std::vector<LocalRegion>& regions) : m_regions(regions) {}

  /// `patterns` must be sorted by their first column.
  void add_tile(TileId tile, std::span<const PartialsPattern> patterns) {
    Count begin = 0;
    while (!patterns.empty() || !m_open.empty()) {
      if (m_open.empty()) {
        begin = patterns.front().columns.begin;
      }
      while (!patterns.empty() && patterns.front().columns.begin == begin) {
        m_open.push_back(patterns.front());
        patterns = patterns.subspan(1);
      }
      const Count end = next_cut(begin, patterns);
      add_region({{begin, end}, tile});
      std::erase_if(m_open,
                    [&](const PartialsPattern& pattern) { return pattern.columns.end == end; });
      begin = end;
    }
  }

 private:
  /// The end of the region that starts at `begin`. Patterns with different inner factors can share
  /// only a region of one column.
  Count next_cut(Count begin, std::span<const PartialsPattern> later) const {
    Count cut = later.empty() ? INT64_MAX : later.front().columns.begin;
    for (const PartialsPattern& pattern : m_open) {
      cut = std::min(cut, pattern.inner == m_open.front().inner ? pattern.columns.end : begin + 1);
    }
    return cut;
  }

  void add_region(Placement placement) {
    m_narrowed.clear();
    for (const PartialsPattern& pattern : m_open) {
      m_narrowed.push_back(narrowed(pattern, placement.columns));
    }
    LocalRegion local{placement, region_of(m_narrowed)};
    if (m_regions.empty() || !widen(m_regions.back(), local)) {
      m_regions.push_back(std::move(local));
      check_parts(std::ssize(m_regions));
    }
  }

  std::vector<LocalRegion>& m_regions;
  std::vector<PartialsPattern> m_open;      ///< The patterns that cover the current column.
  std::vector<PartialsPattern> m_narrowed;  ///< Scratch space, kept to save allocations.
};

}  // namespace

std::vector<LocalRegion> local_regions(const PlanBuilder& builder,
                                       std::vector<PartialsPattern> patterns) {
  const auto tile_of = [&](const PartialsPattern& pattern) {
    return builder[pattern.rows.variable].tile;
  };
  std::ranges::stable_sort(patterns, {}, [&](const PartialsPattern& pattern) {
    return std::pair(tile_of(pattern), pattern.columns.begin);
  });
  std::vector<LocalRegion> regions;
  RegionSweep sweep(regions);
  for_each_stretch(std::span(patterns), tile_of, [&](std::span<PartialsPattern> on_tile) {
    sweep.add_tile(tile_of(on_tile.front()), on_tile);
  });
  return regions;
}

}  // namespace tilesim::compiler::reduction
