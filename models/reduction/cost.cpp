#include "models/reduction/cost.hpp"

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
  return spread_price(task.output.run, vector_word_bytes / size_of(task.type), workers,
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

/// Worker vertices go to the least loaded worker. The others take the whole tile.
Count tile_price(std::span<const Task* const> tasks, Count workers) {
  std::vector<Count> loads(workers);
  Count on_all = 0;
  for (const Task* task : tasks) {
    if (const auto* vertex = std::get_if<ReductionTask>(&task->vertex)) {
      *std::ranges::min_element(loads) += estimate_vertex(*vertex);
    } else if (const auto* fill = std::get_if<FillTask>(&task->vertex)) {
      on_all += price_of(*fill, workers);
    } else {
      on_all += price_of(std::get<ExpressionTask>(task->vertex), workers);
    }
  }
  return on_all + std::ranges::max(loads);
}

Cycles compute_set_price(const Round& round, Count workers) {
  std::vector<const Task*> tasks;
  tasks.reserve(round.tasks.size());
  for (const Task& task : round.tasks) {
    tasks.push_back(&task);
  }
  std::ranges::stable_sort(tasks, {}, &Task::tile);
  Count slowest = 0;
  for_each_stretch(std::span(tasks), &Task::tile, [&](std::span<const Task* const> on_tile) {
    slowest = std::max(slowest, tile_price(on_tile, workers));
  });
  return Cycles(slowest) * workers + supervisor_price;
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

/// The partials and receive buffers that the busiest tile holds in its busiest round. The vendor's
/// planner does not see the stand-ins and message buffers that lowering adds.
Bytes temporary_bytes(const Plan& plan, Count tiles) {
  std::vector<Interval> lives(plan.variables.size(), {INT64_MAX, 0});
  for (Count round = 0; round < std::ssize(plan.rounds); ++round) {
    for_each_variable(plan.rounds[round], [&](VariableId id) {
      Interval& life = lives[index(id)];
      life = {std::min(life.begin, round), round + 1};
    });
  }
  Bytes most;
  for (Count round = 0; round < std::ssize(plan.rounds); ++round) {
    std::vector<Bytes> held(tiles);
    for (std::size_t id = 0; id < lives.size(); ++id) {
      const PlanVariable& variable = plan.variables[id];
      const bool counted = variable.role == Role::Partials || variable.role == Role::Received;
      if (counted && lives[id].begin <= round && round < lives[id].end) {
        held[index(variable.tile)] += bytes_of(variable.type, variable.elements);
      }
    }
    most = std::max(most, std::ranges::max(held));
  }
  return most;
}

}  // namespace

Estimate estimate(const Plan& plan, const Machine& machine) {
  Estimate estimate{{}, temporary_bytes(plan, machine.tiles)};
  for (const Round& round : plan.rounds) {
    exchange_price(plan, round, machine).add_to(estimate.cycles, round.exchange_phase());
    if (!round.moves.empty() || !round.gathers.empty() || !round.scatters.empty()) {
      estimate.cycles.mention(round.copy_phase());
    }
    if (!round.tasks.empty()) {
      estimate.cycles.add(round.compute_phase(), Activity::Kernels,
                          compute_set_price(round, machine.tile.workers));
    }
  }
  return estimate;
}

}  // namespace tilesim::reduction
