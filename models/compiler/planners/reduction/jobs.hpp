#pragma once

#include "models/compiler/planners/reduction/stage.hpp"

/// The stages that reduce partials from several tiles.
namespace tilesim::compiler::reduction {

/// The most partials per column that the final stage takes. More need a middle stage, unless
/// `is_shallow_and_wide` holds.
inline constexpr Count deepest_final_stage = 64;

/// Whether the fan-in is below 2 * sqrt(tiles), and over three quarters of the tiles hold partials.
/// PopLibs then skips the middle stage.
constexpr bool is_shallow_and_wide(Count fan_in, Count tiles_used, Count tiles) {
  return fan_in * fan_in < 4 * tiles && 4 * tiles_used > 3 * tiles;
}

/// Consecutive columns whose partials come from the same spans. `depth` is the number of spans.
struct ColumnRange {
  Interval columns;
  Count depth = 0;
};

/// Cuts the columns wherever a span begins or ends.
std::vector<ColumnRange> column_ranges_of(std::span<const Span> partials);

/// A job for one tile: to fetch some rows of some columns, and reduce them. A column's rows are its
/// spans, in the order of their tiles.
struct Job {
  Placement placement;
  Interval rows;
};

/// Jobs that spread a deep reduction over the tiles, assigned round-robin from `first_tile`.
std::vector<Job> middle_jobs(std::span<const ColumnRange> column_ranges, TileSet tiles,
                             Count first_tile, kernels::ReduceFunction function, ElementType type);

/// Jobs that finish each column on the tile that should hold it.
std::vector<Job> final_jobs(std::span<const ColumnRange> column_ranges,
                            std::span<const Placement> outputs);

/// Adds the jobs' exchange and vertices to a stage. Jobs are sorted by column, and `outputs` has a
/// span for each. If `regular_grain` is given, a tile whose jobs are equally deep and whole grains
/// wide receives regular partials. Otherwise each row is a slice of irregular partials.
void run_jobs(PlanBuilder& builder, Stage& stage, std::span<const Job> jobs,
              std::span<const Span> partials, std::span<const Span> outputs,
              std::optional<Count> regular_grain);

}  // namespace tilesim::compiler::reduction
