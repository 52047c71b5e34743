#pragma once

#include <span>
#include <vector>

#include "models/compiler/planners/reduction/plan_builder.hpp"

/// A reduction sees its input as rows by columns, with one column for each output. The columns are
/// numbered in the order in which the input holds them in memory, and planning works on intervals
/// of those numbers.
namespace tilesim::compiler::reduction {

/// Numbers the columns. The result is a layout of the output in one buffer, in which an element's
/// offset is the number of its column.
Layout column_order(const Layout& input, const Contract& contract);

/// PopLibs's description of the partials of consecutive columns, as they lie in one variable.
/// `inner` neighbouring elements belong to the same column.
struct PartialsPattern {
  Interval columns;
  Count inner = 1;
  kernels::RegularPartials rows;
};

/// Appends the patterns that describe a tensor, with its columns numbered from `first_column`.
/// `order` has the tensor's rank, with size 1 on the reduced axes.
void add_patterns(std::vector<PartialsPattern>& patterns, const PlanTensor& tensor,
                  const Layout& order, Count first_column);

/// One value for each of some consecutive columns, side by side in one variable.
struct Span {
  Interval columns;
  VariableId variable{};
  Count offset = 0;

  /// The region that holds some of its columns.
  Region region(Interval part) const {
    return {variable, offset + part.begin - columns.begin, part.size()};
  }
};

/// Appends a span, or extends the last one if the two are contiguous.
void append(std::vector<Span>& spans, const Span& span);

/// Converts patterns with one value for each column into spans, sorted by column.
std::vector<Span> spans_of(std::span<const PartialsPattern> patterns);

/// The spans that overlap `columns`. `spans` must be disjoint and sorted.
std::span<const Span> spans_over(std::span<const Span> spans, Interval columns);

/// The copies that move each column from its place in `from` to its place in `to`, which must be
/// sorted by column.
std::vector<Copy> moves_between(std::span<const Span> from, std::span<const Span> to);

/// Columns that should lie on a tile.
struct Placement {
  Interval columns;
  TileId tile{};
};

/// Makes one variable on each tile that is named, and returns a span in it for each placement.
std::vector<Span> place(PlanBuilder& builder, std::span<const Placement> placements,
                        ElementType type, Role role);

std::vector<Placement> placements_of(const PlanBuilder& builder, std::span<const Span> spans);

/// Whether `spans` already hold every column on the tile where it is wanted.
bool already_placed(const PlanBuilder& builder, std::span<const Placement> wanted,
                    std::span<const Span> spans);

/// Puts the first part on the first tile, the second on the next, and so on.
std::vector<Placement> on_consecutive_tiles(std::span<const Interval> parts, TileSet tiles);

}  // namespace tilesim::compiler::reduction
