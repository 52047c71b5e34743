#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/program/vertex.hpp"
#include "models/tensor/piece.hpp"

namespace tilesim::kernels {

/// The loop of PopLibs's multiSlice and multiUpdate, in worker cycles. A worker scans indices, and
/// for each that hits its rows it moves one slice.
struct IndexedLoop {
  enum class Move : std::uint8_t { Slice, Set, Add };

  Count entry = 0;
  Count per_hit = 0;
  Count per_miss = 0;

  /// For slices of so many elements, of which `run` lie together.
  static IndexedLoop of(Move move, ElementType type, Count elements, Count run);

  Count cycles(Count scanned, Count hits) const {
    return entry + hits * per_hit + (scanned - hits) * per_miss;
  }
};

/// How a tile's workers divide an indexed loop. With fewer lookups than workers they divide the
/// columns. Otherwise they take the lookups in turn to slice, and divide the rows to update, so
/// that no two write to one place.
struct IndexedShare {
  IndexedLoop loop;
  Count lookup_parts = 1;
  Count row_parts = 1;

  static IndexedShare of(IndexedLoop::Move move, ElementType type, Count elements, Count run,
                         Count lookups, Count workers);

  /// The busiest worker's cycles, for evenly spread indices of a tile that has some of the rows.
  Count cycles(Count lookups, Count own_rows, Count rows) const {
    const Count scanned = ceil_div(lookups, lookup_parts);
    return loop.cycles(scanned, scaled_up(scanned, ceil_div(own_rows, row_parts), rows));
  }
};

/// A piece of a table, and the piece of the slices that goes with it. Their boxes are equal, except
/// that along the axis the one spans rows and the other lookups.
struct IndexedBlock {
  VariableId table{};
  Piece of_table;
  VariableId slices{};
  Piece of_slices;
};

/// One tile's part of a gather or a scatter. An index that misses a block's rows leaves it alone.
struct IndexedTask {
  IndexedLoop::Move move{};
  ElementType type{};
  std::size_t axis = 0;
  Count rows = 0;  ///< Of the whole table.
  VariableId indices{};
  Interval lookups;  ///< Those whose indices the tile has.
  std::vector<IndexedBlock> blocks{};
  /// All the op's indices, for timing. If there are none, they are taken to be spread evenly.
  std::shared_ptr<const std::vector<Count>> expected{};
};

/// The elements of one slice of a piece, and how many of them lie together.
std::pair<Count, Count> slice_size_and_run(const Piece& piece, std::size_t axis);

/// A supervisor vertex.
std::unique_ptr<Vertex> make_vertex(IndexedTask task);

/// The second stage of a gather whose table is split by rows: for each lookup, it keeps the
/// candidate of the part that the index points into. Its variables are row-major.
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
