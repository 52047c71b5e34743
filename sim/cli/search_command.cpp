#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/cli/study_run.hpp"
#include "sim/report/output_files.hpp"
#include "sim/report/stale_files.hpp"
#include "sim/study/check.hpp"
#include "sim/study/search/standings.hpp"

namespace tilesim::cli {
namespace {

/// Why a search has no best point.
std::string lack_of_best(const study::Results& results) {
  if (results.size() == 0) {
    return "no point was found that meets the constraints, so none ran; loosen subject_to";
  }
  if (results.count_of(study::Status::Ok) == 0) {
    return fmt::format(
        "no point that ran fits ({}); see the reasons in results.csv, or raise --budget",
        results.tally());
  }
  return "no point that fits both meets the constraints and has a value; loosen subject_to, check "
         "the names against a report.json, or raise --budget";
}

ExitCode conclude_search(const study::Study& study, const study::Results& results,
                         const report::Json& document, Console console) {
  for (const std::string& complaint : results.complaints()) {
    console.errors << complaint << "\n";
  }
  const ExitCode code = exit_code_of(results);
  if (!document["best"].is_null()) {
    return code;
  }
  console.errors << study.file.string() << ": " << lack_of_best(results) << "\n";
  return code == ExitCode::Done ? ExitCode::DoesNotFit : code;
}

}  // namespace

ExitCode search_command(const Arguments& arguments, Console console) {
  const study::Study study = study::read_study(arguments.file, study::most_searched_points);
  if (!study.objective) {
    throw InputError("the study does not say what is best",
                     "add minimize or maximize, as in minimize: $(cycles)");
  }
  study::check_study(study);
  print_notes(study, console);
  study::StudyFolder folder(arguments.out_folder.value(), study);
  const study::SearchOptions options{
      .budget = arguments.budget.value_or(study::default_budget(study)),
      .seed = arguments.seed,
      .jobs = jobs_of(arguments)};
  const study::SearchLog log = study::run_search(study, folder, options, terminal_of(console));

  study::Results results(study);
  study::Standings standings(study);
  for (const Count point : std::set(log.points.begin(), log.points.end())) {
    study::visit_finished(study, folder, point, [&](const study::FinishedPoint& finished) {
      results.add(finished);
      standings.add(finished);
    });
  }
  const report::Json document = standings.document(options, log);
  report::remove_stale_validation(folder.path());
  write_results(results, folder, document);  // Before any printing: a closed pipe ends the program.
  report::write_whole(folder.path() / "search.json", report::json_text(document));
  console.out << (arguments.json ? report::json_text(document)
                                 : fmt::format("{}{}See {}, results.csv and search.json\n",
                                               study::search_text(document), results.notes_line(),
                                               (folder.path() / "results.html").string()))
              << std::flush;
  if (log.ending == study::SearchEnding::Interrupted) {
    return conclude(study, results, arguments, {.was_interrupted = true}, console);
  }
  return conclude_search(study, results, document, console);
}

}  // namespace tilesim::cli
