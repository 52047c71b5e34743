#pragma once

#include "sim/input/imports.hpp"

namespace tilesim::input {

void check_tensor_keys(const Field& tensor);

/// Reads one entry of a workload's `tensors`. If it has a data file, only the header is read.
compiler::Source read_source(const Field& tensor, const Machine& machine,
                             const compiler::RunSettings& run, const Imports& imports);

}  // namespace tilesim::input
