#pragma once

#include "sim/cli/commands.hpp"
#include "sim/study/results.hpp"

/// What `sweep` and `validate` share.
namespace tilesim::cli {

study::Shard shard_of(const Arguments& arguments);

struct Progress {
  Count reused = 0;
  bool was_interrupted = false;
};

/// Runs the points that have no result in the folder yet.
Progress complete(const study::Study& study, study::StudyFolder& folder, const Arguments& arguments,
                  Console console);

void write_results(const study::Results& results, const study::StudyFolder& folder);

/// Reports any failures, and returns the exit code.
ExitCode conclude(const study::Study& study, const study::Results& results,
                  const Arguments& arguments, Progress progress, Console console);

}  // namespace tilesim::cli
