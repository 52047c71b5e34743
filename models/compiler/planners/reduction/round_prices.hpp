#pragma once

#include <functional>

#include "models/compiler/planners/reduction/cost.hpp"

/// The prices that the two cost models share.
namespace tilesim::compiler::reduction {

/// Calls `visit` with the tasks of each tile that has any.
void for_each_tile(const Round& round,
                   const std::function<void(std::span<const Task* const>)>& visit);

/// The worker cycles of a tile's slowest worker. Each worker vertex goes to the least loaded
/// worker, and a supervisor vertex occupies them all.
Count slowest_worker_of(std::span<const Task* const> tasks, const TilePrices& tile,
                        CostModel model);

/// The price of a round's moves between tiles. Consecutive moves of one region are one multicast.
ExchangeEstimate exchange_price(const Plan& plan, const Round& round, const Machine& machine);

/// The cycles that the library adds to the round's compute set, if that has reduction vertices.
Cycles library_overhead(const Round& round, const TilePrices& tile);

}  // namespace tilesim::compiler::reduction
