#pragma once

#include <span>
#include <vector>

#include "models/kernels/sparse/meta_info.hpp"
#include "models/kernels/static_sparse/loops.hpp"

namespace tilesim::kernels {

/// The part of a tile's product that one worker takes. Rows count from the tile's first.
struct WorkerShare {
  Interval rows;
  Interval batch;

  bool operator==(const WorkerShare&) const = default;
};

/// Divides a tile's product among its workers. Those without work are left out.
std::vector<WorkerShare> worker_shares(const StaticKernel& kernel, std::span<const Count> row_sizes,
                                       Count batch, Count workers);

/// A tile's entries, row by row, and its workers' shares of them.
struct StaticMetaInfo {
  std::vector<WorkerShare> shares;
  std::vector<Count> row_sizes;
  /// For each entry, its position among the columns that the tile fetches.
  std::vector<Count> columns;

  bool operator==(const StaticMetaInfo&) const = default;
};

/// How a tile's meta-info is stored, in 16-bit words. For single elements it is
///   for each worker: its first row and its rows (2 words each), its first batch element and how
///   many for each row:    its entries, and then each one's offset into the dense operand, in bytes
/// For blocks, whose workers all take every row, it is
///   the workers that have work, and for each worker its first batch element and how many
///   for each row:    its entries (2 words), and then each one's offset, in units of 8 * block
///   bytes
struct StaticMetaFormat {
  StaticKernel kernel;
  Count batch = 0;
  Count workers = 0;

  Count words(Count rows, Count entries) const;
  /// Whether 16-bit words can hold the batch's size, and the offsets of `columns` columns.
  bool addresses(Count columns) const;

  MetaWords encode(const StaticMetaInfo& info) const;
  StaticMetaInfo decode(std::span<const MetaWord> stored) const;
};

}  // namespace tilesim::kernels
