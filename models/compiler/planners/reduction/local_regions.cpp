#include "models/compiler/planners/reduction/local_regions.hpp"

#include "models/core/stretches.hpp"

namespace tilesim::reduction {
namespace {

Patch narrowed(Patch patch, Interval columns) {
  patch.rows.offset += (columns.begin - patch.columns.begin) * patch.inner;
  patch.columns = columns;
  return patch;
}

/// Takes in the rows of `next`, a patch of the same columns, if they carry on from its own.
bool absorb(Patch& patch, const Patch& next) {
  RegularPartials& rows = patch.rows;
  const RegularPartials& more = next.rows;
  if (rows.variable != more.variable || rows.groups > 1 || more.groups > 1) {
    return false;
  }
  if (patch.columns.size() == 1 && rows.outer == 1 && more.outer == 1 &&
      rows.offset + patch.inner == more.offset) {
    patch.inner += next.inner;
    return true;
  }
  const Count known_stride = more.outer > 1 ? more.stride : more.offset - rows.offset;
  const Count stride = rows.outer > 1 ? rows.stride : known_stride;
  if (patch.inner != next.inner || (more.outer > 1 && more.stride != stride) ||
      more.offset != rows.offset + rows.outer * stride) {
    return false;
  }
  rows.outer += more.outer;
  rows.stride = stride;
  return true;
}

ReductionRegion region_of(const Patch& patch) {
  return {.width = patch.columns.size(), .inner = patch.inner, .partials = patch.rows};
}

/// The patches cover the same columns, and have one inner factor unless that is a single column.
ReductionRegion region_of(std::vector<Patch>& patches) {
  std::ranges::sort(patches, {}, [](const Patch& patch) {
    return std::pair(patch.rows.variable, patch.rows.offset);
  });
  std::size_t last = 0;
  for (const Patch& patch : std::span(patches).subspan(1)) {
    if (!absorb(patches[last], patch)) {
      patches[++last] = patch;
    }
  }
  ReductionRegion region = region_of(patches.front());
  if (last > 0) {
    IrregularPartials slices;
    for (const Patch& patch : std::span(patches).first(last + 1)) {
      std::ranges::copy(region_of(patch).slices(), std::back_inserter(slices));
    }
    region.inner = region.width == 1 ? 1 : region.inner;
    region.partials = std::move(slices);
  }
  return region;
}

/// Widens a region by the next, if that is its right-hand neighbour in every row.
bool widen(LocalRegion& local, const LocalRegion& next) {
  const RegularPartials* rows = local.region.regular();
  if (rows == nullptr || next.region.regular() == nullptr ||
      local.placement.columns.end != next.placement.columns.begin ||
      local.region.inner != next.region.inner) {
    return false;
  }
  RegularPartials beside = *rows;
  beside.offset += local.region.row_length();
  if (beside != *next.region.regular()) {
    return false;
  }
  local.region.width += next.region.width;
  local.placement.columns.end = next.placement.columns.end;
  return true;
}

/// Sweeps one tile's columns, and cuts them wherever a patch begins or ends.
class RegionSweep {
 public:
  explicit RegionSweep(std::vector<LocalRegion>& regions) : m_regions(regions) {}

  void add_tile(TileId tile, std::span<const Patch> patches) {
    for (Count begin = 0; !patches.empty() || !m_open.empty();) {
      begin = m_open.empty() ? patches.front().columns.begin : begin;
      for (; !patches.empty() && patches.front().columns.begin == begin;
           patches = patches.subspan(1)) {
        m_open.push_back(patches.front());
      }
      const Count end = next_cut(begin, patches);
      add_region({{begin, end}, tile});
      std::erase_if(m_open, [&](const Patch& patch) { return patch.columns.end == end; });
      begin = end;
    }
  }

 private:
  Count next_cut(Count begin, std::span<const Patch> later) const {
    Count cut = later.empty() ? INT64_MAX : later.front().columns.begin;
    for (const Patch& patch : m_open) {
      cut = std::min(cut, patch.inner == m_open.front().inner ? patch.columns.end : begin + 1);
    }
    return cut;
  }

  void add_region(Placement placement) {
    m_narrowed.clear();
    for (const Patch& patch : m_open) {
      m_narrowed.push_back(narrowed(patch, placement.columns));
    }
    LocalRegion local{placement, region_of(m_narrowed)};
    if (m_regions.empty() || !widen(m_regions.back(), local)) {
      m_regions.push_back(std::move(local));
      check_parts(std::ssize(m_regions));
    }
  }

  std::vector<LocalRegion>& m_regions;
  std::vector<Patch> m_open;
  std::vector<Patch> m_narrowed;
};

}  // namespace

std::vector<LocalRegion> local_regions(const Draft& draft, std::vector<Patch> patches) {
  const auto tile_of = [&](const Patch& patch) { return draft[patch.rows.variable].tile; };
  std::ranges::stable_sort(patches, {}, [&](const Patch& patch) {
    return std::pair(tile_of(patch), patch.columns.begin);
  });
  std::vector<LocalRegion> regions;
  RegionSweep sweep(regions);
  for_each_stretch(std::span(patches), tile_of, [&](std::span<Patch> on_tile) {
    sweep.add_tile(tile_of(on_tile.front()), on_tile);
  });
  return regions;
}

}  // namespace tilesim::reduction
