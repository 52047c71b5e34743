#pragma once

#include "models/compiler/planners/reduction/stage.hpp"

namespace tilesim::compiler::reduction {

/// Requests that have merged into one reduction, with their columns side by side.
struct Group {
  /// The first request's contract. Merged requests differ only in shape.
  const Contract* contract = nullptr;
  Count columns = 0;
  Count quota = 0;  ///< The workers that it may use on each tile.
  std::vector<PartialsPattern> input;
  std::vector<Span> output;  ///< Sorted by column. Empty if the planner chooses the output's tiles.
  ScaleSource scale;
};

struct GroupPlan {
  std::vector<Round> rounds;
  std::vector<Span> output;  ///< The output, if the planner placed it: one variable on each tile.
};

/// Plans a group of two or more rows. Each tile reduces what it holds, and later stages combine the
/// tiles' partials.
GroupPlan plan_stages(PlanBuilder& builder, Group group);

/// Plans a group of one row or none, which needs no reduction vertex.
GroupPlan plan_without_reducing(PlanBuilder& builder, const Group& group);

}  // namespace tilesim::compiler::reduction
