#pragma once

#include "sim/report/json.hpp"
#include "sim/run/result.hpp"

/// What is reported of a workload that trains.
namespace tilesim::report {

/// The report's `training` key. A plan has only what the schedule gives.
Json training_json(const run::Result& result);

/// The step's shape, and for a run a table of how time and memory divide.
std::string training_text(const run::Result& result);

/// Names the largest of the parts, which are of a tile or a chip, and the settings that shrink it.
std::string training_overflow_cause(const run::Result& result, const run::MemoryParts& parts,
                                    std::string_view whole);

}  // namespace tilesim::report
