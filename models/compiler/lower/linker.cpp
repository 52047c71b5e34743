#include "models/compiler/lower/linker.hpp"

#include "models/core/stretches.hpp"

namespace tilesim::compiler {

Linker::Linker(const Machine& machine, Count chips, const Timetable& timetable)
    : m_timetable(timetable), m_has_guards(timetable.lag > 0 || timetable.update_lag) {
  for (Count chip = 0; chip < chips; ++chip) {
    m_builders.emplace_back(machine);
  }
}

std::shared_ptr<const VariableTable> Linker::table_for(const PlannedTensor& tensor) {
  std::shared_ptr<const VariableTable>& table = m_tables[tensor.layout][tensor.type];
  if (!table) {
    table = std::make_shared<const VariableTable>(variables_for(*tensor.layout, tensor.type));
  }
  return table;
}

std::vector<VariableList> Linker::link(const PlannedModule& module,
                                       const FragmentCache& fragments) {
  Current current{module, fragments};
  for (const PlannedTensor& tensor : module.tensors) {
    current.variables.emplace_back();
    if (std::optional<Storage> storage = tensor.storage) {
      storage->variables = table_for(tensor);
      current.variables.back() = m_builders[tensor.chip].add_storage(std::move(*storage));
    }
  }
  std::map<Count, std::vector<const Instruction*>> by_chip;
  for (const Instruction& instruction : module.main) {
    if (!m_has_guards) {
      add(instruction, current, m_builders[instruction.chip]);
    } else {
      by_chip[instruction.chip].push_back(&instruction);
    }
  }
  for (const auto& [chip, instructions] : by_chip) {
    add_pipelined(instructions, current);
  }
  for (const PlannedPortion& output : module.outputs) {
    Builder& builder = m_builders[module[output.tensor].chip];
    builder.mark(current.variables[index(output.tensor)], &Storage::is_kept);
    // Ops with a larger lag keep running after the output's last step, so it must be carried too.
    if (m_has_guards) {
      builder.mark(current.variables[index(output.tensor)], &Storage::is_carried);
    }
  }
  return std::move(current.variables);
}

/// Every turn in which a pipeline fills or drains is different, but each stage does the same in all
/// of them. So a stage's work between transfers becomes a function, which is simulated only once.
void Linker::add_pipelined(std::span<const Instruction* const> instructions, Current& current) {
  constexpr std::size_t least_worth_a_function = 4;
  Builder& builder = m_builders[instructions.front()->chip];
  const auto kind_of = [&](const Instruction* one) {
    return std::tuple(one->turns, one->tiles.first, one->tiles.size, leaves_chip(*one, current));
  };
  for_each_stretch(instructions, kind_of, [&](std::span<const Instruction* const> stretch) {
    const Instruction& first = *stretch.front();
    const std::function<void()> add_all = [&] {
      std::ranges::for_each(stretch, [&](const Instruction* one) { add(*one, current, builder); });
    };
    builder.run_on(first.tiles);
    if (stretch.size() < least_worth_a_function || leaves_chip(first, current)) {
      builder.guard(first.turns, add_all);
    } else {
      builder.guard(first.turns, [&] { builder.call(builder.define_measured(add_all)); });
    }
  });
}

bool Linker::leaves_chip(const Instruction& instruction, const Current& current) {
  if (const auto* call = std::get_if<CallFunction>(&instruction.content)) {
    return std::ranges::any_of(
        current.module.functions.at(call->function),
        [&](const Instruction& inner) { return leaves_chip(inner, current); });
  }
  return std::ranges::any_of(
      current.fragments[instruction].program.actions,
      [](const auto& action) { return std::holds_alternative<Transfer>(action->content); });
}

void Linker::add(const Instruction& instruction, Current& current, Builder& builder) {
  builder.run_on(instruction.tiles);
  if (const auto* call = std::get_if<CallFunction>(&instruction.content)) {
    add_call(*call, current, builder);
    return;
  }
  std::vector<VariableList> arguments;
  for (const TensorId argument : arguments_of(instruction)) {
    arguments.push_back(current.variables[index(argument)]);
  }
  builder.charge_to(instruction.owner, instruction.owner_name);
  const std::vector<VariableList> results =
      builder.append(current.fragments[instruction], arguments);
  auto result = results.begin();
  for (const TensorId tensor : results_of(instruction)) {
    current.variables[index(tensor)] = *result++;
  }
}

void Linker::add_call(const CallFunction& call, Current& current, Builder& builder) {
  if (!current.functions.contains(call.function)) {
    const auto add_body = [&] {
      for (const Instruction& instruction : current.module.functions.at(call.function)) {
        add(instruction, current, builder);
      }
    };
    current.functions.emplace(call.function, builder.define_measured(add_body));
  }
  builder.call_measured(current.functions.at(call.function), call.owners);
}

std::vector<Program> Linker::finish() && {
  std::vector<Program> programs;
  for (Builder& builder : m_builders) {
    if (m_timetable.turns() > 1) {
      builder.loop_over_steps(m_timetable);
    }
    programs.push_back(std::move(builder).finish());
  }
  return programs;
}

}  // namespace tilesim::compiler
