#pragma once

#include <vector>

#include "models/compiler/workload.hpp"
#include "models/program/memory/liveness.hpp"

namespace tilesim::run {

/// Whether a value is a tensor that lies on the chip before the program starts.
bool is_resident(const compiler::Graph& graph, const compiler::Value& value);

/// By value of the schedule: the moments at which the whole of it is certain to be in memory. Parts
/// may live longer, which a lower bound can ignore. A value stored in another's memory has none.
std::vector<Lifetime> certain_lifetimes(const compiler::Workload& workload);

}  // namespace tilesim::run
