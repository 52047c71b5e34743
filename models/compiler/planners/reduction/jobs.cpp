#include "models/compiler/planners/reduction/jobs.hpp"

#include <cmath>

namespace tilesim::compiler::reduction {
namespace {

/// The fewest partials for which a job is worth a tile.
constexpr Count least_job_partials = 64;
constexpr Count least_fan_in = 2;

/// Merges neighbouring ranges of equal depth, where `may_merge` accepts the column between them.
template <class MayMerge>
std::vector<ColumnRange> merged_ranges(std::span<const ColumnRange> column_ranges,
                                       const MayMerge& may_merge) {
  std::vector<ColumnRange> merged;
  for (const ColumnRange& range : column_ranges) {
    if (!merged.empty() && merged.back().depth == range.depth && may_merge(range.columns.begin)) {
      merged.back().columns.end = range.columns.end;
    } else {
      merged.push_back(range);
    }
  }
  return merged;
}

/// The rows that each job takes from a range of columns, so that a job has about
/// `partials_per_tile` partials.
Count fan_in_of(Count depth, Count width, Count partials_per_tile) {
  const Count partials = depth * width;
  Count jobs = std::max<Count>(1, partials / partials_per_tile);
  if (partials / jobs < least_job_partials) {
    jobs = std::max<Count>(1, partials / least_job_partials);
  }
  if (depth / jobs < least_fan_in) {
    jobs = std::max<Count>(1, depth / least_fan_in);
  }
  return std::max(least_fan_in, ceil_div(depth, jobs));
}

}  // namespace

std::vector<ColumnRange> column_ranges_of(std::span<const Span> partials) {
  std::vector<std::pair<Count, Count>> changes;
  changes.reserve(2 * partials.size());
  for (const Span& span : partials) {
    changes.emplace_back(span.columns.begin, 1);
    changes.emplace_back(span.columns.end, -1);
  }
  std::ranges::sort(changes);
  std::vector<ColumnRange> column_ranges;
  Count depth = 0;
  Count begin = 0;
  for (const auto& [column, change] : changes) {
    if (column > begin) {
      column_ranges.push_back({{begin, column}, depth});
    }
    begin = column;
    depth += change;
  }
  return column_ranges;
}

std::vector<Job> middle_jobs(std::span<const ColumnRange> column_ranges, TileSet tiles,
                             Count first_tile, kernels::ReduceFunction function, ElementType type) {
  const Count grain = grain_of(function, type);
  // A cut inside a grain would slow the vertex, but the exchange can join the two sides only at a
  // whole word.
  const auto is_worth_joining = [&](Count cut) {
    return cut % grain != 0 && fills(type, cut, word_bytes);
  };
  const std::vector<ColumnRange> joined = merged_ranges(column_ranges, is_worth_joining);
  std::vector<Count> widths;
  Count partials = 0;
  for (const ColumnRange& range : joined) {
    widths.push_back(range.columns.size());
    partials += range.columns.size() * range.depth;
  }
  // PopLibs's rule: the deeper the reduction, the narrower a job may be.
  const Count mean_depth = partials / joined.back().columns.end;
  const auto root_of_depth = static_cast<Count>(std::sqrt(static_cast<double>(mean_depth)));
  const Count least_width =
      grain * std::max<Count>(1, std::ranges::min(widths) / grain / root_of_depth);

  std::vector<Job> jobs;
  for (const RunPiece& piece : split_runs(widths, {grain, tiles.size, least_width})) {
    const ColumnRange& range = joined[piece.run];
    const Interval columns{range.columns.begin + piece.elements.begin,
                           range.columns.begin + piece.elements.end};
    const Count fan_in =
        fan_in_of(range.depth, columns.size(), std::max<Count>(1, partials / tiles.size));
    for (Count row = 0; row < range.depth; row += fan_in) {
      const TileId tile = tiles.at((first_tile + std::ssize(jobs)) % tiles.size);
      jobs.push_back({{columns, tile}, {row, std::min(row + fan_in, range.depth)}});
    }
  }
  return jobs;
}

std::vector<Job> final_jobs(std::span<const ColumnRange> column_ranges,
                            std::span<const Placement> outputs) {
  const std::vector<ColumnRange> joined = merged_ranges(column_ranges, [](Count) { return true; });
  std::vector<Job> jobs;
  auto range = joined.begin();
  for (const Placement& output : outputs) {
    for (Count begin = output.columns.begin; begin < output.columns.end;) {
      const Count end = std::min(range->columns.end, output.columns.end);
      jobs.push_back({{{begin, end}, output.tile}, {0, range->depth}});
      if (end == range->columns.end) {
        ++range;
      }
      begin = end;
    }
  }
  return jobs;
}

}  // namespace tilesim::compiler::reduction
