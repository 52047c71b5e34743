#include "tests/support/rig.hpp"

#include "models/hardware/system.hpp"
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
  builder.mark(VariableList(placed.variables), &Storage::is_preloaded);
  m_inputs.emplace_back(placed, std::move(values));
  return placed;
}

Tensor Rig::tensor(Layout layout, ElementType type) {
  return builder.add_tensor(share(std::move(layout)), type, builder.tensor_storage("t"));
}

VariableId Rig::variable(Count tile_number, Count elements, const std::string& name) {
  return builder.add_variable(tile(tile_number), ElementType::Float, elements,
                              builder.tensor_storage(name));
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
    builder.mark(VariableList(output.variables), &Storage::is_kept);
  }
  program = finish();
  verify_structure(program, machine.tiles);
  verify_dataflow(program);
  const std::array maps{map_memory(program, machine)};
  const Kernel kernel;
  System system("system", machine, {{&program, 1}}, {maps});
  for (const auto& [placed, given] : m_inputs) {
    scatter(given.bytes(), placed, system.memories_of(0, 0));
  }
  Kernel::run();
  profile = system.profile();
  std::vector<Numbers> values;
  for (const Tensor& output : outputs) {
    Array array({output.layout->shape, output.type});
    gather(output, system.memories_of(0, 0), array.bytes());
    values.push_back(numbers_of(array));
  }
  return values;
}

}  // namespace tilesim
