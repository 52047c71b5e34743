#include "models/compiler/planners/reduction/lower.hpp"

#include "models/compiler/builder/router.hpp"

namespace tilesim::reduction {
namespace {

/// The program's variable for each of the plan's.
std::vector<VariableId> declare_variables(const Plan& plan, std::span<const Operands> operands,
                                          Builder& builder) {
  std::vector<VariableId> variables(plan.variables.size());
  const auto bind = [&](const PlanTensor& planned, const Tensor& tensor) {
    std::ranges::copy(tensor.variables, variables.begin() + index(planned.first));
  };
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Outcome& outcome = plan.outcomes[i];
    bind(outcome.input, operands[i].input);
    bind(outcome.output, operands[i].output);
    if (const std::optional<Tensor>& scale = operands[i].scale; scale && outcome.scale.layout) {
      bind(outcome.scale, *scale);
    }
  }
  const std::array<LabelId, 5> labels{LabelId{}, builder.temporary_label("partials"),
                                      builder.temporary_label("received", Purpose::ExchangeBuffer),
                                      builder.temporary_label("aligned copies"),
                                      builder.temporary_label("scale")};
  for (std::size_t id = 0; id < variables.size(); ++id) {
    const auto& [tile, type, elements, role, value] = plan.variables[id];
    const LabelId label = labels.at(index(role));
    if (role == Role::Constant) {
      variables[id] = builder.add_constant(tile, type, elements, value, label);
    } else if (role != Role::Operand) {
      variables[id] = builder.add_variable(tile, type, elements, label);
    }
  }
  return variables;
}

}  // namespace

void lower(const Plan& plan, std::span<const Operands> operands, Builder& builder) {
  const std::vector<VariableId> variables = declare_variables(plan, operands, builder);
  for (Round round : plan.rounds) {
    for_each_variable(round, [&](VariableId& id) { id = variables[index(id)]; });
    Router router(builder);
    router.add_wave(std::move(round.moves));
    std::move(router).emit(round.exchange_phase(), round.copy_phase());
    copy_on_tiles(builder, std::move(round.gathers), round.copy_phase());

    std::vector<Launch> launches;
    launches.reserve(round.tasks.size());
    for (Task& task : round.tasks) {
      const auto make = [](auto& vertex) { return make_vertex(std::move(vertex)); };
      launches.push_back({task.tile, std::visit(make, task.vertex)});
    }
    builder.compute(round.compute_phase(), std::move(launches));
    copy_on_tiles(builder, std::move(round.scatters), round.copy_phase());
  }
}

}  // namespace tilesim::reduction
