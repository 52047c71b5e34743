#include "models/compiler/layout/printer.hpp"

#include <fmt/format.h>

#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

std::string tensor_list(std::span<const TensorId> tensors) {
  std::string text;
  for (const TensorId tensor : tensors) {
    text += fmt::format("{}t{}", text.empty() ? "" : ", ", index(tensor));
  }
  return text;
}

std::string memory_text(const PlannedTensor& tensor) {
  if (tensor.overwrites) {
    return fmt::format(": in place of t{}", index(*tensor.overwrites));
  }
  return tensor.storage ? ": " + tensor.storage->text() : "";
}

std::string instruction_kind(const Instruction& instruction) {
  if (const auto* run = std::get_if<RunPlan>(&instruction.content)) {
    return fmt::format("plan of {}",
                       counted(run->plan->estimate.cycles.total().count(), "estimated cycle"));
  }
  if (const auto* call = std::get_if<CallFunction>(&instruction.content)) {
    return fmt::format("call f{}", call->function);
  }
  if (std::holds_alternative<RunTransfer>(instruction.content)) {
    return "transfer";
  }
  if (const auto* ring = std::get_if<RingCopy>(&instruction.content)) {
    return ring->phase();
  }
  return std::holds_alternative<Rearrange>(instruction.content) ? "rearrange" : "copy on tiles";
}

std::string function_text(std::string_view name, std::span<const Instruction> instructions) {
  std::string text = fmt::format("function {}\n", name);
  for (const Instruction& instruction : instructions) {
    const std::string results = tensor_list(results_of(instruction));
    text += fmt::format("  {}: {}{}{} ({})\n", instruction.owner_name, results,
                        results.empty() ? "" : " = ", instruction_kind(instruction),
                        tensor_list(arguments_of(instruction)));
  }
  return text;
}

}  // namespace

std::string to_text(const PlannedModule& module) {
  std::string text = "tensors\n";
  for (std::size_t i = 0; i < module.tensors.size(); ++i) {
    const PlannedTensor& tensor = module.tensors[i];
    text += fmt::format("  t{} {}{} on chip {}, in {}{}\n", i, name_of(tensor.type),
                        bracketed(tensor.layout->shape), tensor.chip,
                        counted(std::ssize(tensor.layout->buffers), "buffer"), memory_text(tensor));
  }
  for (const auto& [number, body] : module.functions) {
    text += function_text(fmt::format("f{}", number), body);
  }
  return text + function_text("main", module.main);
}

}  // namespace tilesim::compiler
