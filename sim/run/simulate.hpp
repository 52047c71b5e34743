#pragma once

#include <span>
#include <vector>

#include "models/builder/builder.hpp"
#include "models/hardware/profile.hpp"
#include "models/memory/allocation.hpp"
#include "models/tensor/array.hpp"

namespace tilesim {

/// Builds the hardware and times a program on it. Nothing of a tensor's size is allocated.
Profile simulate(const Program& program, const Machine& machine);

/// A tensor that is on the chip before cycle 0, with its values.
struct Preload {
  const Tensor* tensor = nullptr;
  const Array* values = nullptr;
};

struct ComputedValues {
  Profile profile;
  std::vector<Array> outputs;
};

/// The same with values: loads the inputs into the tiles' memories, and reads the outputs back.
ComputedValues simulate_with_values(const Program& program, const Machine& machine,
                                    const Allocation& allocation, std::span<const Preload> inputs,
                                    std::span<const Tensor> outputs);

}  // namespace tilesim
