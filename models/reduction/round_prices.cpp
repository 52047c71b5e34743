#include "models/reduction/round_prices.hpp"

#include "models/core/stretches.hpp"

namespace tilesim::reduction {
namespace {

/// The slowest worker's cycles, when a vertex deals `elements` to all of them in vectors.
Count spread_price(Count elements, Count lanes, Count workers, Count overhead, Count per_vector) {
  return overhead + ceil_div(ceil_div(elements, lanes), workers) * per_vector;
}

Count price_of(const FillTask& task, Count workers) {
  constexpr Count word_overhead = 23;
  constexpr Count half_overhead = 26;
  return spread_price(task.output.run, elements_per_vector(task.type), workers,
                      task.type == ElementType::Half ? half_overhead : word_overhead, 1);
}

Count price_of(const ExpressionTask& task, Count workers) {
  struct Prices {
    Count overhead;
    Count per_vector;
  };
  constexpr Prices cast{38, 2};
  constexpr Prices unary{17, 2};
  constexpr Prices in_place{58, 3};
  const Prices unless_cast = task.update ? in_place : unary;
  const Prices prices = task.is_cast() ? cast : unless_cast;
  const Count lanes = task.is_cast() ? lanes_of(ElementType::Half) : lanes_of(task.input_type);
  return spread_price(task.input.run, lanes, workers, prices.overhead, prices.per_vector);
}

}  // namespace

Count tile_price(std::span<const Task* const> tasks, Count workers, CostModel model) {
  std::vector<Count> loads(workers);
  Count on_all = 0;
  for (const Task* task : tasks) {
    if (const auto* vertex = std::get_if<ReductionTask>(&task->vertex)) {
      *std::ranges::min_element(loads) +=
          (model == CostModel::Vendor ? estimate_vertex : corrected_vertex)(*vertex);
    } else if (const auto* fill = std::get_if<FillTask>(&task->vertex)) {
      on_all += price_of(*fill, workers);
    } else {
      on_all += price_of(std::get<ExpressionTask>(task->vertex), workers);
    }
  }
  return on_all + std::ranges::max(loads);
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

}  // namespace tilesim::reduction
