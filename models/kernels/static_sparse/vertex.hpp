#pragma once

#include <memory>
#include <vector>

#include "models/kernels/static_sparse/meta_info.hpp"
#include "models/program/vertex.hpp"

namespace tilesim::kernels {

/// One tile's part of a static sparse product. The dense operand is [columns, batch, block] and the
/// partials are [rows, batch, block], with only the columns and rows that the tile's entries have.
struct StaticProductTask {
  StaticMetaFormat format;
  /// The entries in each row, as the meta-info has them. Timing reads this copy, since a run
  /// without values has no tile memory.
  std::vector<Count> row_sizes;
  Region meta_info;
  Region values;
  Region dense;
  Region partials;
};

/// A supervisor vertex.
std::unique_ptr<Vertex> make_vertex(StaticProductTask task);

}  // namespace tilesim::kernels
