#pragma once

#include "models/compiler/builder/builder.hpp"
#include "models/compiler/planners/dense/search.hpp"
#include "models/compiler/planners/dense/tiling.hpp"

namespace tilesim::compiler::dense {

/// The plan shared by serial rounds that do the same work on different slices of the operands.
struct RoundPlan {
  partial_sums::Plan summing;
  std::vector<Buffer> sums{};
  std::vector<Slice> sum_slices{};
  bool is_function = false;  ///< Whether these rounds share their code on the tiles.
};

/// The layouts and reductions with which a dense product runs.
struct Plan {
  Product product;
  Tiling tiling;
  Operand streamed{};
  Operand held{};
  std::vector<RoundPlan> round_plans{};
  std::vector<std::size_t> plan_of_round{};
  Layout result{};  ///< Its axes are [groups, rows, columns].

  /// Whether the sums that rounds have accumulated are cast at the end.
  bool has_last_cast() const {
    return tiling.choice().serial_depth > 1 && product.partials != product.output;
  }
  Count compute_sets() const;
};

/// Works out the layouts for a choice. With `outline`, identical serial rounds share their code on
/// the tiles.
Plan plan(const Product& product, const Choice& choice, TileSet tiles, bool outline);

struct OperandVariables {
  std::span<const VariableId> variables;
  /// The operand is in its `gathered_layout` already. Only a plan with one round allows that.
  bool is_gathered = false;
};

/// Emits the product, and returns the variables of the result.
std::vector<VariableId> lower(const Plan& plan, const OperandVariables& streamed,
                              const OperandVariables& held, StorageId result, Builder& builder);

}  // namespace tilesim::compiler::dense
