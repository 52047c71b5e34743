#include "models/compiler/planners/reduction/group.hpp"
#include "models/core/stretches.hpp"

namespace tilesim::compiler::reduction {
namespace {

/// The round of a reduction over no rows, which writes the identity of its function.
Round fill_round(const PlanBuilder& builder, const Contract& contract,
                 std::span<const Span> output) {
  Round round{"fill"};
  const ElementType type = contract.output_type();
  for (const Span& span : output) {
    round.tasks.push_back({builder[span.variable].tile,
                           kernels::FillTask{span.region(span.columns), type,
                                             kernels::identity_of(contract.function, type)}});
  }
  return round;
}

/// The round of a reduction over one row. Nothing is combined, but the row may still be cast,
/// squared, scaled or added to the output.
Round one_row_round(PlanBuilder& builder, const Group& group, std::vector<Span> input,
                    std::span<const Span> output) {
  const Contract& contract = *group.contract;
  kernels::ExpressionTask task;
  task.input_type = contract.input.element;
  task.output_type = contract.output_type();
  task.square = contract.function == kernels::ReduceFunction::SquareAdd;
  task.update = contract.update;
  Round round{"elementwise"};
  if (task.is_cast() && !contract.scale && task.input_type == task.output_type) {
    round.moves = moves_between(input, output);
    return round;
  }
  const std::vector<Placement> wanted = placements_of(builder, output);
  if (!already_placed(builder, wanted, input)) {
    std::vector<Span> received = place(builder, wanted, task.input_type, Role::Received);
    round.moves = moves_between(input, received);
    input = std::move(received);
  }
  std::vector<Copy> pairs = moves_between(input, output);
  const auto tile_of = [&](const Copy& pair) { return builder[pair.to.variable].tile; };
  std::ranges::stable_sort(pairs, {}, tile_of);
  for_each_stretch(std::span(pairs), tile_of, [&](std::span<const Copy> on_tile) {
    const TileId tile = tile_of(on_tile.front());
    task.scale = group.scale.on(tile, builder, round.moves);
    for (const Copy& pair : on_tile) {
      task.input = pair.from;
      task.output = pair.to;
      round.tasks.push_back({tile, task});
    }
  });
  return round;
}

}  // namespace

GroupPlan plan_without_reducing(PlanBuilder& builder, const Group& group) {
  const Contract& contract = *group.contract;
  const bool has_row = contract.rows() == 1;
  std::vector<Span> input = spans_of(group.input);
  GroupPlan plan;
  if (group.output.empty()) {
    const ElementType type = contract.output_type();
    const std::vector<Placement> placements =
        has_row ? placements_of(builder, input)
                : on_consecutive_tiles(linear_output_parts(group.columns, type, builder.tiles()),
                                       builder.tiles());
    plan.output = place(builder, placements, type, Role::Operand);
  }
  const std::span<const Span> output = group.output.empty() ? plan.output : group.output;
  if (group.columns > 0 && has_row) {
    plan.rounds.push_back(one_row_round(builder, group, std::move(input), output));
  } else if (group.columns > 0 && !contract.update) {
    plan.rounds.push_back(fill_round(builder, contract, output));
  }
  return plan;
}

}  // namespace tilesim::compiler::reduction
