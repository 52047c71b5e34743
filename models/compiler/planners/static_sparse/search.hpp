#pragma once

#include "models/compiler/planners/static_sparse/cost.hpp"

namespace tilesim::compiler::static_sparse {

struct PricedPartition {
  Partition partition;
  Price price;
};

/// The partition that the options pin. Otherwise, the one of their rank among those that fit their
/// bound on memory. Throws an InputError if there is none.
PricedPartition choose_partition(const sparse::Layer& layer, const sparse::Options& options,
                                 const Matrix& matrix, const Machine& machine);

}  // namespace tilesim::compiler::static_sparse
