#pragma once

#include "models/compiler/builder/builder.hpp"
#include "models/compiler/planners/dense/search.hpp"
#include "models/compiler/planners/dense/tiling.hpp"
#include "models/compiler/planners/reduction/plan.hpp"

namespace tilesim::dense {

/// Rounds that do the same, each to its own slices.
struct RoundPlan {
  SharedLayout partials;
  SharedLayout sums;
  std::optional<reduction::Plan> reduction;  ///< Absent if the partials are the sums already.
  bool is_function = false;  ///< Whether these rounds share their code on the tiles.
};

struct Plan {
  Product product;
  Tiling tiling;
  Operand streamed{};
  Operand held{};
  std::vector<RoundPlan> round_plans{};
  std::vector<std::size_t> plan_of_round{};
  std::optional<reduction::Plan> last_cast{};  ///< Of sums that rounds have accumulated.
  Layout result{};                             ///< Of [groups, rows, columns].

  Count compute_sets() const;
};

/// With `outline`, serial rounds that do the same share their code on the tiles.
Plan plan(const Product& product, const Choice& choice, const Machine& machine, TileSet tiles,
          bool outline);

/// Takes the variables of the two operands' buffers, and returns those of the result's.
std::vector<VariableId> lower(const Plan& plan, std::span<const VariableId> streamed,
                              std::span<const VariableId> held, StorageId result, Builder& builder);

}  // namespace tilesim::dense
