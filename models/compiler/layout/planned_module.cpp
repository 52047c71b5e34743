#include "models/compiler/layout/planned_module.hpp"

namespace tilesim::compiler {

std::vector<TensorId> arguments_of(const Instruction& instruction) {
  std::vector<TensorId> arguments;
  if (const auto* run = std::get_if<RunPlan>(&instruction.content)) {
    for (const RunPlan::Operands& operands : run->members) {
      for (const std::optional<TensorId>& input : operands.inputs) {
        if (input) {
          arguments.push_back(*input);
        }
      }
    }
  } else if (const auto* copy = std::get_if<Rearrange>(&instruction.content)) {
    arguments = {copy->from, copy->to};
  } else if (const auto* copies = std::get_if<CopyOnTiles>(&instruction.content)) {
    for (const auto& [from, to] : copies->from_and_to) {
      arguments.insert(arguments.end(), {from, to});
    }
  } else if (const auto* ring = std::get_if<RingCopy>(&instruction.content)) {
    arguments = ring->tensors;
  } else if (const auto* transfer = std::get_if<RunTransfer>(&instruction.content)) {
    arguments = transfer->tensors;
  }
  return arguments;
}

std::vector<TensorId> results_of(const Instruction& instruction) {
  std::vector<TensorId> results;
  if (const auto* run = std::get_if<RunPlan>(&instruction.content)) {
    for (const RunPlan::Operands& operands : run->members) {
      std::ranges::copy(operands.results, std::back_inserter(results));
    }
  }
  return results;
}

}  // namespace tilesim::compiler
