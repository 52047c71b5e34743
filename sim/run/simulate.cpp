#include "sim/run/simulate.hpp"

#include "models/builder/rearrange.hpp"
#include "models/hardware/system.hpp"

namespace tilesim {
namespace {

/// Visits each part of a tensor with its tile's memory. The copy leads from the tile to a
/// row-major array.
template <class Visit>
void for_each_part(System& system, const Tensor& tensor, const Visit& visit) {
  const Layout& layout = *tensor.layout;
  for_each_overlap(row_major(layout.shape), layout, [&](const Overlap& overlap) {
    const Copy copy = copy_of(overlap, {}, tensor.variables[overlap.to_buffer]);
    visit(system.memory(layout.buffers[overlap.to_buffer].tile), copy.to, copy.from);
  });
}

void load(System& system, const Tensor& tensor, const Array& values) {
  // Padding is loaded as zeros.
  for (std::size_t i = 0; i < tensor.variables.size(); ++i) {
    const auto [tile, elements] = tensor.layout->buffers[i];
    std::ranges::fill(system.memory(tile)[tensor.variables[i]].bytes(0, elements), std::byte{0});
  }
  const Count size = size_of(tensor.type);
  std::vector<std::byte> data;
  for_each_part(system, tensor, [&](TileMemory& memory, const Region& held, const Region& source) {
    data.clear();
    source.for_each_run([&](Count start) {
      const auto run = values.bytes().subspan(start * size, source.run * size);
      data.insert(data.end(), run.begin(), run.end());
    });
    memory.write(held, data);
  });
}

Array unload(System& system, const Tensor& tensor) {
  Array values({tensor.layout->shape, tensor.type});
  const Count size = size_of(tensor.type);
  std::vector<std::byte> data;
  for_each_part(system, tensor, [&](TileMemory& memory, const Region& held, const Region& target) {
    data.clear();
    memory.read(held, data);
    auto next = data.begin();
    target.for_each_run([&](Count start) {
      next = std::ranges::copy_n(next, target.run * size, &values.bytes()[start * size]).in;
    });
  });
  return values;
}

}  // namespace

Profile simulate(const Program& program, const Machine& machine) {
  const Kernel kernel;
  System system("system", machine, program);
  Kernel::run();
  return system.profile();
}

ComputedValues simulate_with_values(const Program& program, const Machine& machine,
                                    const Allocation& allocation, std::span<const Preload> inputs,
                                    std::span<const Tensor> outputs) {
  const Kernel kernel;
  System system("system", machine, program, {&allocation});
  for (const Preload& input : inputs) {
    load(system, *input.tensor, *input.values);
  }
  Kernel::run();
  ComputedValues computed{system.profile(), {}};
  for (const Tensor& output : outputs) {
    computed.outputs.push_back(unload(system, output));
  }
  return computed;
}

}  // namespace tilesim
