#pragma once

#include "models/compiler/planners/reduction/stage.hpp"

namespace tilesim::reduction {

/// Requests that have merged into one reduction, with their columns side by side.
struct Group {
  const Contract* contract = nullptr;  ///< The first member's. They agree on what matters.
  Count columns = 0;
  Count quota = 0;
  std::vector<Patch> input;
  std::vector<Span> output;  ///< In order. Empty if the reduction is to place its own.
  ScaleSource scale;
};

struct GroupPlan {
  std::vector<Round> rounds;
  std::vector<Span> output;  ///< If the reduction placed it: one new variable per tile.
};

/// For a group of two or more rows: on the tiles that hold them, then in stages across tiles.
GroupPlan plan_stages(Draft& draft, Group group);

/// For a group of one row or none, which needs no reduction vertex.
GroupPlan plan_without_reducing(Draft& draft, const Group& group);

}  // namespace tilesim::reduction
