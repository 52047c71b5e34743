#pragma once

#include "sim/input/imports.hpp"

namespace tilesim {

void check_tensor_keys(const Field& tensor);

/// One entry of a workload's `tensors`. Of a data file, only the header is read.
Source read_source(const Field& tensor, const Machine& machine, const RunSettings& run,
                   const Imports& imports);

}  // namespace tilesim
