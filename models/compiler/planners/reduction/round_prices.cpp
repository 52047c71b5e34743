#include "models/compiler/planners/reduction/round_prices.hpp"

#include "models/core/stretches.hpp"

namespace tilesim::compiler::reduction {
namespace {

/// The bytes that the busiest worker handles, when `elements` are shared among all in whole
/// vectors.
Count spread_bytes(Count elements, Count lanes, const TilePrices& tile) {
  return ceil_div(ceil_div(elements, lanes), tile.workers()) * vector_word_bytes;
}

// The overheads in the next two functions are the worker cycles of PopLibs's estimators.

Count price_of(const kernels::FillTask& task, const TilePrices& tile) {
  constexpr Count word_overhead = 23;
  constexpr Count half_overhead = 26;
  return (task.type == ElementType::Half ? half_overhead : word_overhead) +
         tile.storing(spread_bytes(task.output.run, elements_per_vector(task.type), tile));
}

Count price_of(const kernels::ExpressionTask& task, const TilePrices& tile) {
  constexpr Count cast_overhead = 38;
  constexpr Count unary_overhead = 17;
  constexpr Count in_place_overhead = 58;
  const Count lanes = task.is_cast() ? lanes_of(ElementType::Half) : lanes_of(task.input_type);
  const Count bytes = spread_bytes(task.input.run, lanes, tile);
  const Count loop = tile.streaming(bytes) + tile.storing(bytes);
  if (task.is_cast()) {
    return cast_overhead + loop;
  }
  return task.update ? in_place_overhead + tile.loading(bytes) + loop : unary_overhead + loop;
}

}  // namespace

Count slowest_worker_of(std::span<const Task* const> tasks, const TilePrices& tile,
                        CostModel model) {
  std::vector<Count> loads(tile.workers());
  Count on_all_workers = 0;
  for (const Task* task : tasks) {
    if (const auto* vertex = std::get_if<kernels::ReductionTask>(&task->vertex)) {
      Count& least_load = *std::ranges::min_element(loads);
      least_load += model == CostModel::Vendor ? estimate_vertex(*vertex, tile)
                                               : corrected_vertex(*vertex, tile);
    } else if (const auto* fill = std::get_if<kernels::FillTask>(&task->vertex)) {
      on_all_workers += price_of(*fill, tile);
    } else {
      on_all_workers += price_of(std::get<kernels::ExpressionTask>(task->vertex), tile);
    }
  }
  return on_all_workers + std::ranges::max(loads);
}

Cycles library_overhead(const Round& round, const TilePrices& tile) {
  const bool reduces = std::ranges::any_of(round.tasks, [](const Task& task) {
    return std::holds_alternative<kernels::ReductionTask>(task.vertex);
  });
  return reduces ? tile.reduction_stage() : Cycles(0);
}

void for_each_tile(const Round& round,
                   const std::function<void(std::span<const Task* const>)>& visit) {
  std::vector<const Task*> tasks;
  tasks.reserve(round.tasks.size());
  for (const Task& task : round.tasks) {
    tasks.push_back(&task);
  }
  std::ranges::stable_sort(tasks, {}, &Task::tile);
  for_each_stretch(std::span(tasks), &Task::tile, visit);
}

ExchangeEstimate exchange_price(const Plan& plan, const Round& round, const Machine& machine) {
  ExchangeEstimate exchange(machine);
  const Region* last_sent = nullptr;
  for (const Copy& move : round.moves) {
    const PlanVariable& from = plan[move.from.variable];
    const TileId receiver = plan[move.to.variable].tile;
    if (from.tile == receiver) {
      continue;
    }
    const Bytes bytes = bytes_of(from.type, move.from.elements());
    if (last_sent == nullptr || *last_sent != move.from) {
      exchange.send(from.tile, bytes);
    }
    exchange.receive(receiver, bytes);
    last_sent = &move.from;
  }
  return exchange;
}

}  // namespace tilesim::compiler::reduction
