#include "tests/support/rig.hpp"

#include "models/program/verifier.hpp"

namespace tilesim {

void Probe::for_each_operand(const OperandVisitor& visit) const {
  for (const auto& [region, access] : m_operands) {
    visit(region, access);
  }
}

Work Probe::work(const WorkContext& context) const {
  Work work = m_work;
  work.blocks.push_back({.overhead = m_growth * context.iteration});
  return work;
}

Tensor Rig::input(Layout layout, Array values) {
  const Tensor placed = tensor(std::move(layout), values.type().element);
  builder.mark_preloaded(placed);
  m_inputs.emplace_back(placed, std::move(values));
  return placed;
}

Tensor Rig::tensor(Layout layout, ElementType type) {
  return builder.add_tensor(share(std::move(layout)), type, builder.tensor_label("t"));
}

VariableId Rig::variable(Count tile_number, Count elements, const std::string& name) {
  return builder.add_variable(tile(tile_number), ElementType::Float, elements,
                              builder.tensor_label(name));
}

void Rig::launch(Count tile_number, std::unique_ptr<const Vertex> vertex) {
  std::vector<Launch> launches;
  launches.push_back({tile(tile_number), std::move(vertex)});
  builder.compute("work", std::move(launches));
}

void Rig::touch(const std::vector<VariableId>& reads, const std::vector<VariableId>& writes) {
  Probe::Operands operands;
  for (const VariableId id : reads) {
    operands.push_back({{id, 0, builder[id].elements}, Access::Read});
  }
  for (const VariableId id : writes) {
    operands.push_back({{id, 0, builder[id].elements}, Access::Write});
  }
  launch(index(builder[operands.front().first.variable].tile),
         std::make_unique<Probe>(Work{}, operands));
}

std::vector<Numbers> Rig::run(const std::vector<Tensor>& outputs) {
  for (const Tensor& output : outputs) {
    builder.mark_kept(output);
  }
  program = finish();
  verify_structure(program, machine.tiles);
  verify_dataflow(program);
  std::vector<Preload> preloads;
  preloads.reserve(m_inputs.size());
  for (const auto& [placed, values] : m_inputs) {
    preloads.push_back({&placed, &values});
  }
  const ComputedValues computed =
      simulate_with_values(program, machine, allocate(program, machine), preloads, outputs);
  profile = computed.profile;
  std::vector<Numbers> values;
  std::ranges::transform(computed.outputs, std::back_inserter(values), numbers_of);
  return values;
}

}  // namespace tilesim
