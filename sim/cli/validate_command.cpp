#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/cli/study_run.hpp"
#include "sim/report/output_files.hpp"
#include "sim/report/page.hpp"
#include "sim/study/check.hpp"
#include "sim/study/suite.hpp"
#include "sim/study/validation.hpp"
#include "sim/study/validation_text.hpp"

namespace tilesim::cli {
namespace {

namespace fs = std::filesystem;

struct ValidationOutcome {
  ExitCode code{};
  std::string tally;
  std::string complaints;
  report::Json document;
};

/// What the command prints, and how it ends.
struct CommandOutput {
  ExitCode code{};
  std::string text;
  std::string complaints;
};

ValidationOutcome validated(const study::Study& study, const fs::path& path,
                            const Arguments& arguments, Console console) {
  study::StudyFolder folder(path, study);
  const Progress progress = run_missing_points(study, folder, arguments, console);
  study::Results results(study);
  study::Validation validation(study);
  study::for_each_finished(study, folder, {}, [&](const study::FinishedPoint& finished) {
    results.add(finished);
    validation.add(finished);
  });
  const report::Json document = validation.document();
  if (arguments.out_folder) {
    write_results(results, folder);
    report::write_whole(path / "validation.json", report::json_text(document));
    report::write_whole(path / "validation.html", validation.page());
  }
  std::ostringstream complaints;
  ExitCode code = conclude(study, results, arguments, progress, {console.out, complaints});
  if (const std::optional<std::string> failure = validation.failure();
      failure && code == ExitCode::Done) {
    complaints << *failure << "\n";
    code = ExitCode::CheckFailed;
  }
  if (!study.tolerances.empty() && document["measured"].is_null() && document["complete"] == true) {
    complaints << study.file.string()
               << ": tolerance: no point has a measured.PATH, so it judges nothing\n";
  }
  return {code, results.tally(), complaints.str(), document};
}

CommandOutput validate_study(const fs::path& out, const Arguments& arguments, Console console) {
  const study::Study study = study::read_study(arguments.file);
  study::check_study(study);
  const auto [code, tally, complaints, document] = validated(study, out, arguments, console);
  const std::string text = arguments.json
                               ? report::json_text(document)
                               : fmt::format("{}, {}\n\n{}", study.file.filename().string(), tally,
                                             study::validation_text(document));
  return {code, text, complaints};
}

CommandOutput validate_suite(const fs::path& suite, const fs::path& out, const Arguments& arguments,
                             Console console) {
  std::vector<study::Study> studies;
  for (const fs::path& file : study::studies_in(suite)) {
    study::check_study(studies.emplace_back(study::read_study(file)));
  }
  report::Json validations = report::Json::array();
  std::string complaints;
  ExitCode code = ExitCode::Done;
  for (const study::Study& study : studies) {
    const ValidationOutcome outcome = validated(study, out / study.file.stem(), arguments, console);
    if (outcome.code == ExitCode::Interrupted) {
      return {outcome.code, "", outcome.complaints};
    }
    validations.push_back(outcome.document);
    complaints += outcome.complaints;
    code = code == ExitCode::Done ? outcome.code : code;
  }
  const report::Json document = study::suite_document(validations);
  if (arguments.out_folder) {
    report::write_whole(out / "validation.json", report::json_text(document));
    report::write_whole(out / "validation.html",
                        report::page_of(document, {"errors.js", "suite.js"}));
  }
  return {code, arguments.json ? report::json_text(document) : study::suite_text(document),
          complaints};
}

CommandOutput validate_any(const Arguments& arguments, Console console) {
  std::optional<report::TemporaryFolder> scratch;
  const fs::path out =
      arguments.out_folder ? fs::path(*arguments.out_folder) : scratch.emplace().path();
  if (arguments.file.empty()) {
    return validate_suite(study::unpack_published_suite(out / "workloads"), out, arguments,
                          console);
  }
  std::error_code ignored;
  return fs::is_directory(arguments.file, ignored)
             ? validate_suite(arguments.file, out, arguments, console)
             : validate_study(out, arguments, console);
}

}  // namespace

ExitCode validate_command(const Arguments& arguments, Console console) {
  // A closed pipe ends the program, so nothing is printed until the temporary folder has gone.
  const CommandOutput answer = validate_any(arguments, console);
  console.out << answer.text << std::flush;
  console.errors << answer.complaints;
  return answer.code;
}

}  // namespace tilesim::cli
