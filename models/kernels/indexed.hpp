#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/program/vertex.hpp"
#include "models/tensor/piece.hpp"

namespace tilesim::kernels {

/// The cost of the loop in PopLibs's multiSlice and multiUpdate, in worker cycles. A worker scans
/// the indices, and moves one slice for each index that hits its rows.
struct IndexedLoop {
  enum class Move : std::uint8_t { Slice, Set, Add };

  Count entry = 0;
  Count per_hit = 0;
  Count per_miss = 0;

  /// The loop for slices of `elements` elements, in contiguous runs of `run`.
  static IndexedLoop of(Move move, ElementType type, Count elements, Count run);

  Count cycles(Count scanned, Count hits) const {
    return entry + hits * per_hit + (scanned - hits) * per_miss;
  }
};

/// How a tile's workers divide an indexed loop. With fewer lookups than workers, they divide the
/// columns. Otherwise they divide the lookups of a gather, or the rows of a scatter so that no two
/// write to one place.
struct IndexedShare {
  IndexedLoop loop;
  Count lookup_parts = 1;
  Count row_parts = 1;

  static IndexedShare of(IndexedLoop::Move move, ElementType type, Count elements, Count run,
                         Count lookups, Count workers);

  /// The busiest worker's cycles, if the indices are spread evenly and the tile has `own_rows` of
  /// the table's `rows`.
  Count cycles(Count lookups, Count own_rows, Count rows) const {
    const Count scanned = ceil_div(lookups, lookup_parts);
    return loop.cycles(scanned, scaled_up(scanned, ceil_div(own_rows, row_parts), rows));
  }
};

/// A piece of a table, and the matching piece of the slices. Their boxes are equal except along the
/// indexed axis, where the first spans rows and the second lookups.
struct IndexedBlock {
  VariableId table{};
  Piece of_table;
  VariableId slices{};
  Piece of_slices;
};

/// One tile's part of a gather or a scatter. A block ignores the indices that miss its rows.
struct IndexedTask {
  IndexedLoop::Move move{};
  ElementType type{};
  std::size_t axis = 0;
  Count rows = 0;  ///< The rows of the whole table.
  VariableId indices{};
  Interval lookups;  ///< The lookups whose indices the tile has.
  std::vector<IndexedBlock> blocks{};
  /// All the op's indices, for timing. If null, they are taken to be spread evenly.
  std::shared_ptr<const std::vector<Count>> expected{};
};

/// The number of elements in one slice of a piece, and the length of their contiguous runs.
std::pair<Count, Count> slice_size_and_run(const Piece& piece, std::size_t axis);

/// A supervisor vertex.
std::unique_ptr<Vertex> make_vertex(IndexedTask task);

/// The second stage of a gather whose table is split by rows. Each part of the table has offered a
/// candidate for each lookup, and this keeps the one from the part that the index points into. Its
/// variables are row-major.
struct SelectTask {
  ElementType type{};
  Count rows = 0;
  Count rows_per_part = 0;
  Count outer = 0;
  Count lookups = 0;
  Count inner = 0;
  Region indices;
  VariableId candidates{};  ///< [parts, outer, lookups, inner]
  VariableId slices{};      ///< [outer, lookups, inner]
};

std::unique_ptr<Vertex> make_vertex(SelectTask task);

}  // namespace tilesim::kernels
