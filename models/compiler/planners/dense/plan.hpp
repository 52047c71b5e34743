#pragma once

#include "models/compiler/builder/builder.hpp"
#include "models/compiler/planners/dense/search.hpp"
#include "models/compiler/planners/dense/tiling.hpp"
#include "models/compiler/planners/reduction/plan.hpp"

namespace tilesim::compiler::dense {

/// The plan shared by serial rounds that do the same work on different slices of the operands.
struct RoundPlan {
  SharedLayout partials;
  SharedLayout sums;
  std::optional<reduction::Plan> reduction;  ///< Absent if the partials are the sums already.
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
  /// The final cast of the sums that rounds have accumulated.
  std::optional<reduction::Plan> last_cast{};
  Layout result{};  ///< Its axes are [groups, rows, columns].

  Count compute_sets() const;
};

/// Works out the layouts for a choice. With `outline`, identical serial rounds share their code on
/// the tiles.
Plan plan(const Product& product, const Choice& choice, const Machine& machine, TileSet tiles,
          bool outline);

/// Emits the product. Takes the variables of the two operands, and returns those of the result.
std::vector<VariableId> lower(const Plan& plan, std::span<const VariableId> streamed,
                              std::span<const VariableId> held, StorageId result, Builder& builder);

}  // namespace tilesim::compiler::dense
