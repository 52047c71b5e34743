#include "models/compiler/planners/partial_sums/plan.hpp"

#include <numeric>

#include "models/kernels/partial_sum.hpp"

namespace tilesim::compiler::partial_sums {
namespace {

/// The least whole number whose `degree`th power reaches `value`. The degree is at most 3.
Count root_up(Count value, Count degree) {
  const auto power = [&](Count base) { return base * base * (degree > 2 ? base : 1); };
  Count root = degree == 1 ? value : 1;
  while (degree > 1 && power(root) < value) {
    ++root;
  }
  return root;
}

/// The number of stages, by PopLibs's thresholds for the fan-in.
Count stage_count(const Plan& plan) {
  constexpr Count two_stages_from = 16;
  constexpr Count three_stages_from = 125;
  if (plan.fan_in < two_stages_from || !plan.options.staged_reduce) {
    return plan.fan_in > 1 ? 1 : 0;
  }
  return plan.fan_in < three_stages_from ? 2 : 3;
}

Cycles summing(const kernels::PartialSumShape& shape, const TilePrices& tile) {
  const kernels::PartialSumLoop loop = kernels::PartialSumLoop::of(shape);
  const Count turns = ceil_div(shape.elements, loop.elements_per_turn * tile.workers());
  const Count memory =
      tile.loading(turns * loop.per_turn.loaded) + tile.storing(turns * loop.per_turn.stored);
  const Count adding = tile.computing(turns * loop.per_turn.accumulated / 2);
  return tile.launch() + tile.reduction_stage() + loop.supervisor +
         tile.clocks(loop.entry + turns * loop.bundles_per_turn +
                     tile.reducing(std::max(memory, adding)));
}

Cycles casting(Count elements, const TilePrices& tile, CostModel model) {
  // The worker cycles to enter the kernel. PopLibs's planner assumes fewer than its own estimator
  // of that kernel gives.
  constexpr Count planned_entry = 23;
  constexpr Count executed_entry = 38;
  const Count entry = model == CostModel::Vendor ? planned_entry : executed_entry;
  const Count pairs = ceil_div(elements, 2 * tile.workers());
  return tile.supervisor_vertex(entry + tile.reducing(tile.streaming(pairs * vector_word_bytes)));
}

}  // namespace

boost::container::static_vector<Count, 3> Plan::stages() const {
  boost::container::static_vector<Count, 3> fan_ins;
  Count rows = fan_in;
  for (Count left = stage_count(*this); left > 0; --left) {
    fan_ins.push_back(root_up(rows, left));
    rows = ceil_div(rows, fan_ins.back());
  }
  return fan_ins;
}

Count grain_for(Count block) {
  return std::lcm(block, 2 * lanes_of(ElementType::Half));
}

void Price::add_to(Breakdown& cycles, const ExchangePrices& prices) const {
  if (exchanges > 0) {
    prices.add(cycles, reduce_phase, exchange, exchanges);
  }
  if (compute > Cycles(0)) {
    cycles.add(only_casts ? cast_phase : reduce_phase, Activity::Kernels, compute);
  }
}

Price price_of(const Plan& plan, Count elements, const TilePrices& tile,
               const ExchangePrices& exchange, CostModel model) {
  const bool is_fast = plan.options.fast_reduce;
  if (plan.is_idle()) {
    return {};
  }
  if (plan.fan_in == 1) {
    return {.compute = plan.updates
                           ? summing({elements, 2, plan.partials, plan.output, is_fast}, tile)
                           : casting(elements, tile, model),
            .only_casts = !plan.updates};
  }
  const auto stages = plan.stages();
  Price price{std::ssize(stages)};
  Count rows = plan.fan_in;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    const bool is_last = stage + 1 == stages.size();
    // The tiles form `rows` groups, and those in the smallest group have the largest shares.
    rows = ceil_div(rows, stages[stage]);
    const Count tiles = plan.fan_in / rows;
    const Count share = std::min(round_up(ceil_div(elements, tiles), plan.grain), elements);
    // After the first stage, a tile's share seldom lies wholly within its previous share, so the
    // corrected model has it receive every slice.
    const Count received = stages[stage] - (stage == 0 || model == CostModel::Vendor ? 1 : 0);
    price.exchange +=
        exchange.fixed() + exchange.streaming(bytes_of(plan.partials, share) * received);
    price.compute += summing({share, stages[stage] + (is_last && plan.updates ? 1 : 0),
                              plan.partials, is_last ? plan.output : plan.partials, is_fast},
                             tile);
  }
  return price;
}

}  // namespace tilesim::compiler::partial_sums
