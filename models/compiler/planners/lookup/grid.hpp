#pragma once

#include <functional>

#include "models/compiler/planners/planner.hpp"

/// Gathers and scatters whose indices are read at run time. An exchange is fixed at compile time,
/// so it cannot depend on the indices. Every tile that might hold a wanted row therefore receives
/// them, and works on the rows that it has.
namespace tilesim::compiler::lookup {

/// A table seen as [outer, rows, inner], and the number of indices into its rows.
struct Problem {
  ElementType type{};
  ElementType index_type{};
  Count outer = 1;
  Count rows = 1;
  Count inner = 1;
  Count lookups = 1;

  /// The problem of an op's inputs: the table, and then the indices.
  static Problem of(const TensorTypes& inputs, Count axis);
};

/// The sizes of one tile's part of a problem. The last part of each axis may be smaller.
struct Part {
  Count outer = 1;
  Count rows = 1;
  Count inner = 1;
  Count lookups = 1;

  Count table_elements() const { return outer * rows * inner; }
  Count slice_elements() const { return outer * lookups * inner; }
};

/// One tile's part, and where it lies.
struct Cell {
  TileId tile{};
  Interval outer;
  Interval rows;
  Interval inner;
  Interval lookups;
};

/// Each tile's cell. Cells that differ only in their rows are consecutive.
std::vector<Cell> cells_of(const Problem& problem, const Part& part, TileSet tiles);

/// Adds a buffer that holds a box of a layout's tensor, row-major.
void add_row_major(Layout& layout, TileId tile, const Box& box);

/// The table's layout, of shape [outer, rows, inner], with a buffer for each cell.
Layout table_layout(const Problem& problem, std::span<const Cell> cells);

/// The part whose price is lowest, among those that keep the table well spread and their
/// temporaries within the usual share of memory. If none does, it is the one that exceeds those
/// limits least.
Part best_part(const Problem& problem, const PlanTarget& target, bool may_split_lookups,
               const std::function<Estimate(const Part&)>& price);

/// The indices that the vertices are timed for, in one copy that they can all share. Null if there
/// are none.
std::shared_ptr<const std::vector<Count>> shared_indices(const std::vector<Count>& expected);

}  // namespace tilesim::compiler::lookup
