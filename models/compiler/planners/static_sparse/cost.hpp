#pragma once

#include <optional>

#include "models/compiler/ops/sparse_attributes.hpp"
#include "models/compiler/planners/exchange_price.hpp"
#include "models/compiler/planners/static_sparse/partition.hpp"
#include "models/kernels/static_sparse/loops.hpp"

namespace tilesim::compiler::static_sparse {

/// PopLibs's estimate for a partition. docs/sparse.md gives the formulas.
struct Price {
  Cycles fetch_inputs{};
  Cycles fetch_values{};
  Cycles multiply{};
  Cycles exchange_partials{};
  Cycles reduce{};
  Cycles place_result{};
  Bytes temp_bytes{};

  Cycles total() const {
    return fetch_inputs + fetch_values + multiply + exchange_partials + reduce + place_result;
  }
  Estimate estimate() const;
};

/// The rows that a worker takes, the entries in each, and its elements of the batch.
struct WorkerLoad {
  Count rows = 0;
  Count row_size = 0;
  Count batch = 0;
};

/// A tile's cycles in the kernel, without any clearing of its partials.
Cycles kernel_price(const kernels::StaticKernel& kernel, const WorkerLoad& load,
                    const TilePrices& tile);

/// Prices the partitions of one layer.
class Pricer {
 public:
  Pricer(const sparse::Layer& layer, const Matrix& matrix, const Machine& machine);

  /// The price of the slowest part. Empty if a band has no tiles, or is too wide to address.
  std::optional<Price> price(const Partition& partition) const;

 private:
  /// What the planner expects of a tile, if its band's entries lie at random.
  struct ExpectedTile {
    Count entries = 0;
    Count rows = 0;
    Count columns = 0;
    Count spanned_columns = 0;  ///< The columns that it waits for, whether it uses them or not.
    Count depth = 0;            ///< The number of partials that each row has.
  };

  ExpectedTile expected_tile(const Band& band, Count tiles, Count bands) const;
  std::optional<Price> price_of_part(const Partition& partition, const Part& part) const;
  Price price_of_tile(const ExpectedTile& tile, Count batch, bool fetches_values) const;
  Cycles multiplying(const ExpectedTile& tile, Count batch, Bytes partials) const;
  Cycles reducing(Bytes partials, Count depth) const;

  const Matrix& m_matrix;
  kernels::StaticKernel m_kernel;
  TilePrices m_tile;
  ExchangePrices m_exchange;
  Bytes m_result_per_tile;
};

}  // namespace tilesim::compiler::static_sparse
