#pragma once

#include "sim/report/json.hpp"
#include "sim/run/result.hpp"

/// Training in the reports.
namespace tilesim::report {

/// The report's `training` key. A plan has only what the schedule gives.
Json training_json(const run::Result& result);

/// The step's shape, and for a run a table of how time and memory divide.
std::string training_text(const run::Result& result);

/// The cause of an overflow in training: the largest part of the memory, and the settings that
/// shrink it. `whole` names the tile or the chip that `parts` divide.
std::string training_overflow_cause(const run::Result& result, const run::MemoryParts& parts,
                                    std::string_view whole);

}  // namespace tilesim::report
