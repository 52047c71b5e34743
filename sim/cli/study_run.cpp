#include "sim/cli/study_run.hpp"

#include <sstream>

#include "models/core/parallel.hpp"
#include "sim/report/output_files.hpp"
#include "sim/report/stale_files.hpp"
#include "sim/study/processes.hpp"
#include "sim/study/slurm.hpp"

namespace tilesim::cli {

study::Shard shard_of(const Arguments& arguments) {
  if (!arguments.shard) {
    return {};
  }
  std::istringstream text(*arguments.shard);
  study::Shard shard;
  char slash = 0;
  text >> shard.first >> slash >> shard.of;
  if (!text || !text.eof() || slash != '/' || shard.first < 0 || shard.first >= shard.of ||
      shard.of > INT32_MAX) {
    throw InputError(Origin::of("--shard " + *arguments.shard), "this is no shard",
                     "write I/N, with I from 0 to N - 1");
  }
  return shard;
}

Count jobs_of(const Arguments& arguments) {
  return arguments.jobs.value_or(thread_count());
}

std::ostream* terminal_of(Console console) {
  return console.is_terminal ? &console.errors : nullptr;
}

void print_notes(const study::Study& study, Console console) {
  for (const study::SweepAxis& axis : study.axes) {
    for (const std::string& note : axis.notes) {
      console.errors << "Note: " << note << "\n";
    }
  }
}

Progress run_missing_points(const study::Study& study, study::StudyFolder& folder,
                            const Arguments& arguments, Console console) {
  constexpr Count usual_array_size = 64;
  const study::Shard shard = shard_of(arguments);
  if (!arguments.shard) {
    folder.realign();
  }
  print_notes(study, console);
  const std::vector<Count> points = study::points_to_run(study, folder, shard);
  const Count own = ceil_div(std::max<Count>(study.size() - shard.first, 0), shard.of);
  Progress progress{own - std::ssize(points)};
  std::ostream* terminal = terminal_of(console);
  try {
    if (!arguments.slurm) {
      study::run_points(points, folder, jobs_of(arguments), terminal);
    } else if (!points.empty()) {
      const Count shards = std::min(arguments.jobs.value_or(usual_array_size), study.size());
      study::run_on_slurm(study, folder, {shards, arguments.sbatch_options}, terminal,
                          console.errors);
    }
  } catch (const study::Interruption&) {
    progress.was_interrupted = true;
  }
  return progress;
}

void write_results(const study::Results& results, const study::StudyFolder& folder,
                   const report::Json& search) {
  if (search.is_null()) {
    report::remove_stale_search(folder.path());
  }
  report::write_whole(folder.path() / "results.csv", results.csv());
  report::write_whole(folder.path() / "results.html", results.page(search));
}

ExitCode exit_code_of(const study::Results& results) {
  if (results.count_of(study::Status::Error) == 0) {
    return ExitCode::Done;
  }
  return results.has_only_input_errors() ? ExitCode::BadInput : ExitCode::InternalError;
}

ExitCode conclude(const study::Study& study, const study::Results& results,
                  const Arguments& arguments, Progress progress, Console console) {
  console.out.flush();
  if (progress.was_interrupted) {
    console.errors << (arguments.out_folder
                           ? "Stopped. The finished points are kept: run it again for the rest\n"
                           : "Stopped. With --out, the finished points would be kept\n");
    return ExitCode::Interrupted;
  }
  for (const std::string& complaint : results.complaints()) {
    console.errors << complaint << "\n";
  }
  if (!arguments.shard && results.size() < study.size()) {
    throw InputError("its files changed while it ran",
                     "run it again, for the points that read them");
  }
  return exit_code_of(results);
}

}  // namespace tilesim::cli
