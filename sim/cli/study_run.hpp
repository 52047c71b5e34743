#pragma once

#include "sim/cli/commands.hpp"
#include "sim/study/results.hpp"

/// What `sweep` and `validate` share.
namespace tilesim {

Shard shard_of(const Arguments& arguments);

struct Progress {
  Count reused = 0;
  bool was_interrupted = false;
};

/// Runs the points that the folder lacks.
Progress complete(const Study& study, StudyFolder& folder, const Arguments& arguments,
                  Console console);

void write_results(const Results& results, const StudyFolder& folder);

/// Says what went wrong, if anything did.
ExitCode conclude(const Study& study, const Results& results, const Arguments& arguments,
                  Progress progress, Console console);

}  // namespace tilesim
