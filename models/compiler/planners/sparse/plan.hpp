#pragma once

#include "models/compiler/builder/slices.hpp"
#include "models/compiler/planners/reduction/plan.hpp"
#include "models/compiler/planners/sparse/buckets.hpp"

namespace tilesim::compiler::sparse {

/// A dense operand of shape [batch, channels], and the slices of it that the tiles need. Within a
/// slice the batch varies fastest.
struct Operand {
  SharedLayout layout{};
  std::vector<Slice> slices{};
};

/// The layouts of one pass's tensors.
struct PassPlan {
  Pass pass{};
  const Buckets* buckets = nullptr;
  const Pattern* pattern = nullptr;
  TileSet tiles;

  Operand inputs{};       ///< x. The input gradient does not read it.
  Operand gradients{};    ///< dy. The forward pass does not read it.
  SharedLayout values{};  ///< The non-zeros. The weight gradient does not read them.
  SharedLayout meta_info{};
  SharedLayout result{};

  // Only the two products, the forward pass and the input gradient, have these.
  SharedLayout partials{};  ///< Buffer i is on the tile of bucket i.
  SharedLayout sums{};      ///< The result with its padding.
  std::optional<reduction::Plan> reduction{};

  const Geometry& geometry() const { return buckets->geometry; }
  bool reads_transposed_meta_info() const {
    return geometry().method(pass) == kernels::SparseMethod::GradA;
  }
  TileId tile_of(Count bucket) const { return tiles.at(geometry().tile_of(bucket, pass)); }
  Count compute_sets() const;
};

PassPlan plan_pass(Pass pass, const Buckets& buckets, const Pattern& pattern,
                   const Machine& machine, TileSet tiles);

/// The program's variables for a plan's layouts, one for each buffer.
struct PassVariables {
  std::span<const VariableId> inputs{};
  std::span<const VariableId> gradients{};
  std::span<const VariableId> values{};
  std::span<const VariableId> meta_info{};
};

/// Each adds a pass's steps to the program, and returns the variables of its result.
std::vector<VariableId> lower_product(const PassPlan& plan, const PassVariables& variables,
                                      StorageId result, Builder& builder);
std::vector<VariableId> lower_weight_gradient(const PassPlan& plan, const PassVariables& variables,
                                              StorageId result, Builder& builder);

}  // namespace tilesim::compiler::sparse
