#pragma once

#include "sim/input/workloads.hpp"

namespace tilesim::input {

/// Adds notes to the job's report, each only once.
void add_notes(Job& job, const std::vector<std::string>& notes);

}  // namespace tilesim::input
