#include "models/compiler/stages.hpp"

#include <fmt/format.h>

#include "models/compiler/ir/printer.hpp"
#include "models/compiler/layout/layout_pass.hpp"
#include "models/compiler/layout/printer.hpp"
#include "models/compiler/passes/outline.hpp"

namespace tilesim::compiler {
namespace {

std::string ir_after_pass(std::string_view stage, const Workload& workload,
                          const Machine& machine) {
  std::vector<std::string_view> passes;
  std::string text;
  make_schedule(workload.graph, workload.run, machine,
                [&](std::string_view pass, const Graph& graph, std::span<const Unit> order) {
                  passes.push_back(pass);
                  if (pass == stage) {
                    text = ir::to_text(graph, order);
                  }
                });
  if (text.empty()) {
    throw InputError(fmt::format("this workload goes through no stage named '{}'", stage),
                     fmt::format("use one of: read, {}, outline, layout", fmt::join(passes, ", ")));
  }
  return text;
}

}  // namespace

std::string ir_after(std::string_view stage, const Workload& workload, const Machine& machine,
                     const TempLimits& limits) {
  if (stage == "read") {
    return ir::to_text(workload.graph);
  }
  if (stage != "outline" && stage != "layout") {
    return ir_after_pass(stage, workload, machine);
  }
  const Module module = outline(workload.schedule, workload.run, machine);
  if (stage == "outline") {
    return ir::to_text(module);
  }
  std::string text;
  const auto print = [&](const PlannedModule& part) {
    text += (text.empty() ? "" : "\n") + to_text(part);
  };
  lay_out_module(module, workload, machine, {print}, {.temp_limits = limits});
  return text;
}

}  // namespace tilesim::compiler
