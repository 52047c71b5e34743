#include "models/compiler/compile.hpp"

#include "models/compiler/lower/linker.hpp"
#include "models/compiler/passes/outline.hpp"

namespace tilesim::compiler {
namespace {

void list_portions(std::span<const PlannedPortion> portions, const PlannedModule& module,
                   std::span<const VariableList> variables, std::vector<OnChip>& listed) {
  for (const auto& [portion, id] : portions) {
    listed.push_back(
        {portion, module[id].chip, module[id].layout, module[id].type, variables[index(id)]});
  }
}

}  // namespace

std::vector<PlannedTask> plan_tasks(const Workload& workload, const Machine& machine) {
  const Module module = outline(workload.schedule, workload.run, machine);
  return lay_out_module(module, workload, machine, {[](const PlannedModule& /*part*/) {}}).tasks;
}

Compiled compile(const Workload& workload, const Machine& machine, const CompileOptions& options) {
  const Schedule& schedule = workload.schedule;
  const auto on_lowered = [&](Program& fragment) {
    if (options.before_release) {
      options.before_release(fragment);
      release_code(fragment);
    }
  };
  const auto blame = [&](const InputError& error, const Instruction& instruction) {
    const Op& op = schedule.graph.ops[index(instruction.owner)];
    return error.within(op.origin, (op.listed ? "ops." : "") + op.name);
  };
  const Module module = outline(schedule, workload.run, machine);
  FragmentCache fragments(machine, on_lowered, blame);
  Linker linker(machine, schedule.chips, schedule.timetable);
  Compiled compiled;
  const auto lower = [&](const PlannedModule& part) {
    fragments.lower(part);
    const std::vector<VariableList> variables = linker.link(part, fragments);
    if (!options.before_release) {
      list_portions(part.residents, part, variables, compiled.residents);
      list_portions(part.outputs, part, variables, compiled.outputs);
    }
  };
  const auto start = [&](const Instruction& instruction, const PlannedModule& part) {
    fragments.start(instruction, part);
  };
  static_cast<PlanSummary&>(compiled) =
      lay_out_module(module, workload, machine, {lower, start}, options.layout);
  compiled.programs = std::move(linker).finish();
  return compiled;
}

}  // namespace tilesim::compiler
