#pragma once

#include "models/compile/workload.hpp"

namespace tilesim {

void check_tensor_keys(const Field& tensor);

/// One entry of a workload's `tensors`. Of a data file, only the header is read.
Source read_source(const Field& tensor, const Machine& machine, const RunSettings& run);

}  // namespace tilesim
