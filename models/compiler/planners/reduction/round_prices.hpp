#pragma once

#include <functional>

#include "models/compiler/planners/reduction/cost.hpp"

/// The prices that the two cost models share.
namespace tilesim::compiler::reduction {

void for_each_tile(const Round& round,
                   const std::function<void(std::span<const Task* const>)>& visit);

/// The worker cycles of one tile's tasks. Each worker vertex goes to the least loaded worker, and a
/// supervisor vertex occupies them all.
Count tile_price(std::span<const Task* const> tasks, const TilePrices& tile, CostModel model);

ExchangeEstimate exchange_price(const Plan& plan, const Round& round, const Machine& machine);

/// The cycles that the library adds to the round's compute set, if that has reduction vertices.
Cycles stage_price(const Round& round, const TilePrices& tile);

}  // namespace tilesim::compiler::reduction
