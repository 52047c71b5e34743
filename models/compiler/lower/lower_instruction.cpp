#include "models/compiler/lower/lower_instruction.hpp"

#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/builder/router.hpp"
#include "models/kernels/ring.hpp"
#include "models/program/verifier.hpp"

namespace tilesim::compiler {
namespace {

std::vector<VariableList> lower_plan(const RunPlan& run, std::vector<Tensor> parameters,
                                     Builder& builder) {
  std::vector<OpTensors> members;
  auto parameter = parameters.begin();
  for (const RunPlan::Operands& operands : run.members) {
    // A lone op's fragment serves other ops too, so its results are named when it is appended.
    OpTensors& member =
        members.emplace_back(OpTensors{run.members.size() > 1 ? operands.name : "", {}});
    for (const std::optional<TensorId>& input : operands.inputs) {
      member.inputs.push_back(input ? std::move(*parameter++) : Tensor{});
    }
  }
  run.plan->lower(members, builder);
  std::vector<VariableList> results;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (const std::optional<std::size_t> input = run.plan->members[i].in_place_of) {
      ensure(members[i].results.front().variables == members[i].inputs[*input].variables,
             "a result does not lie in the input that its plan names");
    }
    for (const Tensor& result : members[i].results) {
      results.emplace_back(result.variables);
    }
  }
  return results;
}

void lower_rearrangement(const Rearrange& copy, std::span<const Tensor> parameters,
                         Builder& builder) {
  if (copy.clears_padding) {
    clear_padding(builder, parameters.back(), copy.phase);
  }
  rearrange(builder, parameters.front(), parameters.back(), copy.phase);
}

/// Each tile counts the turns itself, so no exchange or sync is needed.
void lower_ring_copy(const RingCopy& ring, std::span<const Tensor> copies, Builder& builder) {
  const Tensor& working = copies.front();
  std::map<TileId, std::vector<kernels::RingBuffer>> by_tile;
  for (std::size_t i = 0; i < working.variables.size(); ++i) {
    if (const auto [tile, elements] = working.layout->buffers[i]; elements > 0) {
      kernels::RingBuffer buffer{elements, working.variables[i]};
      for (const Tensor& slot : copies.subspan(1)) {
        buffer.slots.push_back(slot.variables[i]);
      }
      by_tile[tile].push_back(std::move(buffer));
    }
  }
  const StorageId counters = builder.constant_storage("next slot", 0);
  std::vector<Launch> launches;
  for (auto& [tile, buffers] : by_tile) {
    const VariableId counter = builder.add_variable(tile, ElementType::Int, 1, counters);
    launches.push_back({tile, std::make_unique<kernels::RingVertex>(ring.access, working.type,
                                                                    std::move(buffers), counter)});
  }
  builder.compute(ring.phase(), std::move(launches), Activity::Rearranging);
}

void lower_transfer(const RunTransfer& run, std::vector<Tensor> parameters, Builder& builder) {
  Transfer transfer{run.movements};
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    transfer.movements[i].tensor = std::move(parameters[i]);
  }
  builder.transfer(run.phase, std::move(transfer));
}

Fragment fragment_of(const Instruction& instruction, std::span<const Argument> arguments,
                     const Machine& machine) {
  Builder builder(machine);
  builder.run_on(instruction.tiles);
  if (const auto* copies = std::get_if<CopyOnTiles>(&instruction.content)) {
    std::vector<VariableTable> tables;
    // The arguments are pairs of a source and a destination, which lie alike.
    for (std::size_t to = 1; to < arguments.size(); to += 2) {
      tables.push_back(variables_for(*arguments[to].layout, arguments[to].type));
    }
    return copy_fragment(builder, tables, copies->phase);
  }
  std::vector<Tensor> parameters;
  for (const auto& [layout, type] : arguments) {
    parameters.push_back(builder.add_parameter(layout, type));
  }
  std::vector<VariableList> results;
  if (const auto* run = std::get_if<RunPlan>(&instruction.content)) {
    results = lower_plan(*run, std::move(parameters), builder);
  } else if (const auto* copy = std::get_if<Rearrange>(&instruction.content)) {
    lower_rearrangement(*copy, parameters, builder);
  } else if (const auto* ring = std::get_if<RingCopy>(&instruction.content)) {
    lower_ring_copy(*ring, parameters, builder);
  } else {
    lower_transfer(std::get<RunTransfer>(instruction.content), std::move(parameters), builder);
  }
  return std::move(builder).finish_fragment(std::move(results));
}

}  // namespace

Fragment lower_instruction(const Instruction& instruction, std::span<const Argument> arguments,
                           const Machine& machine) {
  Fragment fragment = fragment_of(instruction, arguments, machine);
  verify_structure(fragment.program, machine.tiles);
  return fragment;
}

}  // namespace tilesim::compiler
