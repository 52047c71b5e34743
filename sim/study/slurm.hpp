#pragma once

#include "sim/study/sweep.hpp"

namespace tilesim {

/// The script of a job array, whose task I runs shard I. Its paths are absolute.
std::string slurm_script(const Study& study, const std::filesystem::path& folder, Count shards);

/// Submits that array and waits for it. A point that it leaves without an outcome gets an error.
/// An Interruption cancels the array.
void run_on_slurm(const Study& study, StudyFolder& folder, Count shards, std::ostream* terminal);

}  // namespace tilesim
