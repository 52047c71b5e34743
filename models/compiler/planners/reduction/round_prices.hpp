#pragma once

#include <functional>

#include "models/compiler/planners/reduction/cost.hpp"

/// What the two cost models share.
namespace tilesim::reduction {

void for_each_tile(const Round& round,
                   const std::function<void(std::span<const Task* const>)>& visit);

/// Worker cycles. Worker vertices go to the least loaded worker, and the others take the whole
/// tile.
Count tile_price(std::span<const Task* const> tasks, const TilePrices& tile, CostModel model);

ExchangeEstimate exchange_price(const Plan& plan, const Round& round, const Machine& machine);

}  // namespace tilesim::reduction
