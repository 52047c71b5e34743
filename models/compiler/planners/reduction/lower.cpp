#include "models/compiler/planners/reduction/lower.hpp"

#include <map>

#include "models/compiler/builder/router.hpp"

namespace tilesim::compiler::reduction {
namespace {

StorageId storage_for(const PlanVariable& variable, Builder& builder) {
  switch (variable.role) {
    case Role::Received:
      return builder.temporary_storage("received", Purpose::ExchangeBuffer);
    case Role::Aligned:
      return builder.temporary_storage("aligned copies");
    case Role::Constant:
      return builder.constant_storage("scale", variable.value);
    default:
      return builder.temporary_storage("partials");
  }
}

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
  // A storage is freed as a whole, so each holds variables that are needed in the same rounds.
  const std::vector<Interval> lives = rounds_by_variable(plan);
  std::map<std::tuple<Role, Interval, double>, StorageId> storages;
  for (std::size_t id = 0; id < variables.size(); ++id) {
    const PlanVariable& variable = plan.variables[id];
    if (variable.role == Role::Operand || lives[id].empty()) {
      continue;
    }
    const auto [entry, is_new] = storages.try_emplace({variable.role, lives[id], variable.value});
    if (is_new) {
      entry->second = storage_for(variable, builder);
    }
    variables[id] =
        builder.add_variable(variable.tile, variable.type, variable.elements, entry->second);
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
      const auto make = [](auto& vertex) { return kernels::make_vertex(std::move(vertex)); };
      launches.push_back({task.tile, std::visit(make, task.vertex)});
    }
    builder.compute(round.compute_phase(), std::move(launches));
    copy_on_tiles(builder, std::move(round.scatters), round.copy_phase());
  }
}

}  // namespace tilesim::compiler::reduction
