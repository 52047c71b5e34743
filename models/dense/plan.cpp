#include "models/dense/plan.hpp"

#include <map>

#include "models/tensor/views.hpp"

namespace tilesim::dense {
namespace {

/// Sums `input` over its first axis into `output`, or only casts it if it has no more axes.
reduction::Plan plan_sum(const SharedLayout& input, ElementType input_type,
                         const SharedLayout& output, ElementType output_type, bool update,
                         const Machine& machine, TileSet tiles) {
  reduction::Contract contract{.input = {input->shape, input_type},
                               .dims = {},
                               .supplied_output = TensorType{output->shape, output_type},
                               .update = update,
                               .in_vertex_partials = input_type,
                               .inter_tile_partials = input_type};
  if (input->shape.size() > output->shape.size()) {
    contract.dims = {0};
  }
  const bool only_casts = contract.rows() == 1 && input_type != output_type;
  const std::array requests{reduction::Request{contract, input, output}};
  return reduction::in_one_phase(reduction::plan(requests, machine, tiles),
                                 only_casts ? phase::cast : phase::reduce);
}

RoundPlan plan_round(const Plan& plan, Count round, const Machine& machine, TileSet tiles) {
  const Choice& choice = plan.tiling.choice();
  const Product& product = plan.product;
  const bool accumulates = choice.serial_depth > 1;
  const ElementType type = accumulates ? product.partials : product.output;
  const bool updates = accumulates && round > 0;
  RoundPlan planned{share(plan.tiling.partials(round)), share(plan.tiling.sums(round)), {}};
  if (choice.parallel.depth > 1 || type != product.partials || updates) {
    planned.reduction =
        plan_sum(planned.partials, product.partials, planned.sums, type, updates, machine, tiles);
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

Plan plan(const Product& product, const Choice& choice, const Machine& machine, TileSet tiles) {
  const Tiling tiling(product, choice, tiles);
  Plan plan{product, tiling, tiling.streamed(), tiling.held()};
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
    plan.plan_of_round.push_back(entry->second);
  }

  const SharedLayout& sums = plan.round_plans.front().sums;
  if (choice.serial_depth > 1 && product.partials != product.output) {
    plan.last_cast = plan_sum(sums, product.partials, sums, product.output, false, machine, tiles);
  }
  std::vector<const Layout*> parts;
  for (Count round = 0; round < choice.serial_columns; ++round) {
    parts.push_back(plan.round_plans[plan.plan_of_round[round]].sums.get());
  }
  plan.result = sliced(concatenated(parts, 2), 2, {0, tiling.extents().columns});
  return plan;
}

}  // namespace tilesim::dense
