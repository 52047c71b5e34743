#pragma once

#include "models/compiler/planners/static_sparse/linear_tensor.hpp"
#include "models/compiler/planners/static_sparse/static_layer.hpp"

namespace tilesim::compiler::static_sparse {

/// A planned layer on its tiles, and the layouts of its tensors. A buffer of the meta-info, or of
/// resident values, belongs to the job of the same number.
struct Plan {
  const StaticLayer& planned;
  TileSet tiles;
  LinearTensor inputs;
  LinearTensor result;
  LinearTensor values{};  ///< It has no addresses if the values are resident.
  SharedLayout meta_info{};

  TileId tile_of(const TileJob& job) const { return tiles.at(job.tile); }
  /// The addresses of one row or column of blocks in y or x, for one part of the batch.
  Interval line(Count position, Count part) const {
    const Interval batch = planned.partition.parts[part].batch;
    const Count first = position * planned.padded_batch();
    return {(first + batch.begin) * planned.layer.block, (first + batch.end) * planned.layer.block};
  }
};

/// The program's variables for a plan's inputs, one for each buffer.
struct Operands {
  std::span<const VariableId> inputs;
  std::span<const VariableId> values;
  std::span<const VariableId> meta_info;
};

/// Adds the steps that fetch the operands and multiply them. Returns each job's partials.
std::vector<VariableId> lower_multiply(const Plan& plan, const Operands& operands,
                                       Builder& builder);

/// Adds the steps that sum each row's partials into the result.
void lower_sum(const Plan& plan, std::span<const VariableId> partials,
               std::span<const VariableId> result, Builder& builder);

/// Whether those steps have a compute set. They need none if every row has exactly one partial.
bool needs_sum(const StaticLayer& planned);

}  // namespace tilesim::compiler::static_sparse
