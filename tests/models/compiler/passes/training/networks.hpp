#pragma once

#include <fmt/core.h>

#include "tests/support/jobs.hpp"

namespace tilesim {

/// A small network in training, with two products in each of its pipeline stages.
inline std::string staged_network(Count stages) {
  std::string tensors = "  y0: {shape: [4, 8]}\n";
  std::string ops;
  for (Count stage = 0; stage < stages; ++stage) {
    tensors += fmt::format(R"(
  a{0}: {{shape: [8, 8], weight: true}}
  b{0}: {{shape: [8, 8], weight: true}})",
                           stage);
    ops += fmt::format(R"(
  - {{name: h{0}, op: matmul, inputs: [y{0}, a{0}], stage: {0}}}
  - {{name: g{0}, op: gelu, inputs: [h{0}]}}
  - {{name: y{1}, op: matmul, inputs: [g{0}, b{0}]}})",
                       stage, stage + 1);
  }
  return fmt::format("machine: {{tiles: 4}}\ntensors:\n{}\nops:{}\ntrain: {{loss: y{}}}", tensors,
                     ops, stages);
}

inline Numbers output_named(const Result& result, const std::string& name) {
  const auto output = std::ranges::find(result.outputs, name, &NamedArray::name);
  REQUIRE(output != result.outputs.end());
  return numbers_of(output->values);
}

}  // namespace tilesim
