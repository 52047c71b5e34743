#pragma once

#include <nlohmann/json.hpp>

#include "sim/cli/commands.hpp"
#include "sim/study/results.hpp"

/// Steps that the commands on studies share.
namespace tilesim::cli {

study::Shard shard_of(const Arguments& arguments);

struct Progress {
  Count reused = 0;
  bool was_interrupted = false;
};

Count jobs_of(const Arguments& arguments);

/// The stream for a progress bar, or null if there is no terminal.
std::ostream* terminal_of(Console console);

/// Prints notes on the parts of the study's tables that were ignored.
void print_notes(const study::Study& study, Console console);

/// Runs the points that have no result in the folder yet.
Progress run_missing_points(const study::Study& study, study::StudyFolder& folder,
                            const Arguments& arguments, Console console);

/// Writes results.csv and results.html. `search` is the document of the search that chose the
/// points, if there was one.
void write_results(const study::Results& results, const study::StudyFolder& folder,
                   const report::Json& search = {});

/// The exit code that the points' errors call for.
ExitCode exit_code_of(const study::Results& results);

/// Reports any failures, and returns the exit code.
ExitCode conclude(const study::Study& study, const study::Results& results,
                  const Arguments& arguments, Progress progress, Console console);

}  // namespace tilesim::cli
