#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/cli/study_run.hpp"
#include "sim/report/stale_files.hpp"
#include "sim/study/check.hpp"
#include "sim/study/comparison.hpp"

namespace tilesim::cli {

ExitCode sweep_command(const Arguments& arguments, Console console) {
  const study::Shard shard = shard_of(arguments);
  const study::Study study = study::read_study(arguments.file);
  study::check_study(study);
  study::StudyFolder folder(arguments.out_folder.value(), study);
  const Progress progress = run_missing_points(study, folder, arguments, console);

  study::Results results(study);
  study::for_each_finished(study, folder, shard, std::bind_front(&study::Results::add, &results));
  if (!arguments.shard) {
    report::remove_stale_validation(folder.path());
    write_results(results, folder);  // Before any printing, since a closed pipe ends the program.
  }
  console.out << results.table() << "\n" << results.notes_line() << results.tally();
  if (progress.reused > 0) {
    console.out << fmt::format(" ({} from an earlier run)", with_commas(progress.reused));
  }
  if (arguments.shard) {
    console.out << ". Run it without --shard to gather all the shards\n";
  } else {
    console.out << fmt::format(". See {} and results.csv\n",
                               (folder.path() / "results.html").string());
  }
  return conclude(study, results, arguments, progress, console);
}

ExitCode compare_command(const Arguments& arguments, Console console) {
  const report::Json comparison = study::compare_reports(arguments.file, arguments.other_file);
  console.out << (arguments.json ? report::json_text(comparison)
                                 : study::comparison_text(comparison));
  return ExitCode::Done;
}

}  // namespace tilesim::cli
