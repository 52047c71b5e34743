#pragma once

#include <span>
#include <vector>

#include "models/compiler/planners/reduction/draft.hpp"

/// A reduction numbers its outputs in the order in which its input holds them in memory, and then
/// works on intervals of those columns.
namespace tilesim::reduction {

/// The numbering, as a layout of the output without gaps.
Layout column_order(const Layout& input, const Contract& contract);

/// Input for consecutive columns, as it lies on one tile.
struct Patch {
  Interval columns;
  Count inner = 1;
  RegularPartials rows;

  Count depth() const { return inner * rows.outer * rows.groups; }
};

/// Adds a tensor's patches, with its columns numbered from `first_column`. `order` has the
/// tensor's rank, with size 1 on the reduced axes.
void add_patches(std::vector<Patch>& patches, const PlanTensor& tensor, const Layout& order,
                 Count first_column);

/// One value for each of some consecutive columns, side by side in one variable.
struct Span {
  Interval columns;
  VariableId variable{};
  Count offset = 0;

  /// Where some of its columns lie.
  Region region(Interval part) const {
    return {variable, offset + part.begin - columns.begin, part.size()};
  }
};

/// Appends a span, as part of the last one if it carries on from that.
void append(std::vector<Span>& spans, const Span& span);

/// Patches of depth 1 as spans, by column.
std::vector<Span> spans_of(std::span<const Patch> patches);

/// Those of `spans`, which are disjoint and in order, that hold some of `columns`.
std::span<const Span> spans_over(std::span<const Span> spans, Interval columns);

/// The copies that bring every column of `from` to where `to`, in order of columns, wants it.
std::vector<Copy> moves_between(std::span<const Span> from, std::span<const Span> to);

/// Columns that should lie on a tile.
struct Placement {
  Interval columns;
  TileId tile{};
};

/// Makes one variable on each tile that is named, and returns a span in it for each placement.
std::vector<Span> place(Draft& draft, std::span<const Placement> placements, ElementType type,
                        Role role);

std::vector<Placement> placements_of(const Draft& draft, std::span<const Span> spans);

/// Whether each of the columns has its place in `spans` on the tile that it is wanted on.
bool already_placed(const Draft& draft, std::span<const Placement> wanted,
                    std::span<const Span> spans);

std::vector<Placement> on_consecutive_tiles(std::span<const Interval> parts, TileSet tiles);

}  // namespace tilesim::reduction
