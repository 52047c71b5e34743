#include "models/compiler/planners/dense/plan.hpp"

#include <map>

#include "models/core/parallel.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler::dense {
namespace {

/// Adds the plan of a new kind of round, and returns the layout of its sums.
Layout add_round_plan(Plan& plan, Count round) {
  RoundPlan planned{summing_of(plan.product, plan.tiling.choice(), round == 0)};
  Layout sums = plan.tiling.sums(round, planned.sum_slices);
  planned.sums = sums.buffers;
  plan.round_plans.push_back(std::move(planned));
  return sums;
}

/// The layout of the product, given that of the sums of each kind of round.
Layout result_of(const Plan& plan, std::vector<Layout> sums) {
  constexpr std::size_t columns_axis = 2;
  std::vector<const Layout*> parts;
  for (Count round = 0; round < plan.tiling.choice().serial_columns; ++round) {
    parts.push_back(&sums[plan.plan_of_round[round]]);
  }
  Layout padded = parts.size() == 1 ? std::move(sums.front()) : concatenated(parts, columns_axis);
  return sliced(std::move(padded), columns_axis, {0, plan.tiling.extents().columns});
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
  std::vector<Layout> sums;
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
      sums.push_back(add_round_plan(plan, round));
    }
    plan.round_plans[entry->second].is_function = outline && !is_new;
    plan.plan_of_round.push_back(entry->second);
  }
  plan.result = result_of(plan, std::move(sums));
  operands.wait();
  return plan;
}

}  // namespace tilesim::compiler::dense
