#include "models/compiler/planners/dense/plan.hpp"

#include <map>

#include "models/core/parallel.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler::dense {
namespace {

RoundPlan plan_round(const Plan& plan, Count round, const Machine& machine, TileSet tiles) {
  const Choice& choice = plan.tiling.choice();
  const Product& product = plan.product;
  const bool accumulates = choice.serial_depth > 1;
  const ElementType type = accumulates ? product.partials : product.output;
  const bool updates = accumulates && round > 0;
  RoundPlan planned{share(plan.tiling.partials(round)), share(plan.tiling.sums(round)), {}};
  if (choice.parallel.depth > 1 || type != product.partials || updates) {
    planned.reduction =
        in_one_phase(reduction::plan_partials({planned.partials, product.partials},
                                              {planned.sums, type}, updates, machine, tiles),
                     choice.parallel.depth > 1 || updates ? phase::reduce : phase::cast);
  }
  return planned;
}

}  // namespace

Count Plan::compute_sets() const {
  Count count = last_cast ? last_cast->compute_sets() : 0;
  for (const std::size_t position : plan_of_round) {
    const std::optional<reduction::Plan>& reduced = round_plans[position].reduction;
    count += 1 + (reduced ? reduced->compute_sets() : 0);
  }
  return count;
}

Plan plan(const Product& product, const Choice& choice, const Machine& machine, TileSet tiles,
          bool outline) {
  const Tiling tiling(product, choice, tiles);
  Plan plan{product, tiling};
  Background operands([&] {
    plan.streamed = tiling.streamed();
    plan.held = tiling.held();
  });
  std::map<std::tuple<Count, Count, bool>, std::size_t> kinds;
  for (Count round = 0; round < choice.rounds(); ++round) {
    const Brick whole = tiling.whole_round(round);
    const auto real = [](Interval side, Count end) { return std::min(side.end, end) - side.begin; };
    const std::tuple kind(real(whole.depth, product.k),
                          real(whole.columns, tiling.extents().columns), whole.depth.begin > 0);
    const auto [entry, is_new] = kinds.try_emplace(kind, plan.round_plans.size());
    if (is_new) {
      plan.round_plans.push_back(plan_round(plan, round, machine, tiles));
    }
    plan.round_plans[entry->second].is_function = outline && !is_new;
    plan.plan_of_round.push_back(entry->second);
  }

  const SharedLayout& sums = plan.round_plans.front().sums;
  if (choice.serial_depth > 1 && product.partials != product.output) {
    plan.last_cast =
        in_one_phase(reduction::plan_partials({sums, product.partials}, {sums, product.output},
                                              false, machine, tiles),
                     phase::cast);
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
