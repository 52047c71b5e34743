#pragma once

#include "sim/input/workloads.hpp"

/// Checks of the length of a language model's cache. They find the model by its params, and do
/// nothing for any other workload.
namespace tilesim::input {

/// Throws an InputError if the run's steps would write past the end of the cache. That matters only
/// to values, since a step takes the same time at every position.
void check_steps_fit_cache(const Job& job);

/// A note if the cache is longer than the model's learned table of positions.
std::vector<std::string> position_table_notes(const Job& job);

}  // namespace tilesim::input
