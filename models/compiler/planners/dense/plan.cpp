#include "models/compiler/planners/dense/plan.hpp"

#include <map>

#include "models/core/parallel.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler::dense {
namespace {

RoundPlan plan_round(const Plan& plan, Count round) {
  RoundPlan planned{share(plan.tiling.partials(round)),
                    {},
                    {},
                    summing_of(plan.product, plan.tiling.choice(), round == 0)};
  planned.sums = share(plan.tiling.sums(round, planned.sum_slices));
  return planned;
}

}  // namespace

Count Plan::compute_sets() const {
  const Count early_casts = gathers_streamed_first(product, tiling.choice()) ? 1 : 0;
  Count count = early_casts + (has_last_cast() ? 1 : 0);
  for (const std::size_t position : plan_of_round) {
    count += product.casts() - early_casts + 1 + round_plans[position].summing.compute_sets();
  }
  return count;
}

Plan plan(const Product& product, const Choice& choice, TileSet tiles, bool outline) {
  const Tiling tiling(product, choice, tiles);
  Plan plan{product, tiling};
  Background operands([&] {
    plan.streamed = tiling.streamed();
    plan.held = tiling.held();
  });
  // Rounds share a plan if they have the same depth and columns, and all or none add to earlier
  // sums.
  std::map<std::tuple<Count, Count, bool>, std::size_t> kinds;
  for (Count round = 0; round < choice.rounds(); ++round) {
    const Brick whole = tiling.whole_round(round);
    const auto unpadded_size = [](Interval side, Count end) {
      return std::min(side.end, end) - side.begin;
    };
    const std::tuple kind(unpadded_size(whole.depth, product.k),
                          unpadded_size(whole.columns, tiling.extents().columns),
                          whole.depth.begin > 0);
    const auto [entry, is_new] = kinds.try_emplace(kind, plan.round_plans.size());
    if (is_new) {
      plan.round_plans.push_back(plan_round(plan, round));
    }
    plan.round_plans[entry->second].is_function = outline && !is_new;
    plan.plan_of_round.push_back(entry->second);
  }

  std::vector<const Layout*> parts;
  for (Count round = 0; round < choice.serial_columns; ++round) {
    parts.push_back(plan.round_plans[plan.plan_of_round[round]].sums.get());
  }
  plan.result = sliced(concatenated(parts, 2), 2, {0, tiling.extents().columns});
  operands.wait();
  return plan;
}

}  // namespace tilesim::compiler::dense
