#pragma once

#include "sim/study/sweep.hpp"

namespace tilesim::study {

struct SlurmOptions {
  Count shards = 1;
  std::vector<std::string> sbatch_options{};  ///< The user's options for sbatch, each one word.
};

/// The script of a job array, whose task I runs shard I. Its paths are absolute.
std::string slurm_script(const Study& study, const std::filesystem::path& folder, Count shards);

/// Submits that array and waits for it. A point that it leaves without an outcome gets an error.
/// If the user interrupts, or sbatch ends before its array does, it cancels the array, says so on
/// `errors`, and throws an Interruption.
void run_on_slurm(const Study& study, StudyFolder& folder, const SlurmOptions& options,
                  std::ostream* terminal, std::ostream& errors);

}  // namespace tilesim::study
