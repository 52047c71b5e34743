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

namespace tilesim {
namespace {

namespace fs = std::filesystem;

struct ValidationOutcome {
  ExitCode code{};
  std::string tally;
  std::string complaints;
  Json document;
};

/// What the command prints, and how it ends.
struct CommandOutput {
  ExitCode code{};
  std::string text;
  std::string complaints;
};

ValidationOutcome validated(const Study& study, const fs::path& path, const Arguments& arguments,
                            Console console) {
  StudyFolder folder(path, study);
  const Progress progress = complete(study, folder, arguments, console);
  Results results(study);
  Validation validation(study);
  for_each_finished(study, folder, {}, [&](const FinishedPoint& finished) {
    results.add(finished);
    validation.add(finished);
  });
  const Json document = validation.document();
  if (arguments.out_folder) {
    write_results(results, folder);
    write_whole(path / "validation.json", json_text(document));
    write_whole(path / "validation.html", validation.page());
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
  const Study study = read_study(arguments.file);
  check_study(study);
  const auto [code, tally, complaints, document] = validated(study, out, arguments, console);
  const std::string text = arguments.json
                               ? json_text(document)
                               : fmt::format("{}, {}\n\n{}", study.file.filename().string(), tally,
                                             validation_text(document));
  return {code, text, complaints};
}

CommandOutput validate_suite(const fs::path& suite, const fs::path& out, const Arguments& arguments,
                             Console console) {
  std::vector<Study> studies;
  for (const fs::path& file : studies_in(suite)) {
    check_study(studies.emplace_back(read_study(file)));
  }
  Json validations = Json::array();
  std::string complaints;
  ExitCode code = ExitCode::Done;
  for (const Study& study : studies) {
    const ValidationOutcome outcome = validated(study, out / study.file.stem(), arguments, console);
    if (outcome.code == ExitCode::Interrupted) {
      return {outcome.code, "", outcome.complaints};
    }
    validations.push_back(outcome.document);
    complaints += outcome.complaints;
    code = code == ExitCode::Done ? outcome.code : code;
  }
  const Json document = suite_document(validations);
  if (arguments.out_folder) {
    write_whole(out / "validation.json", json_text(document));
    write_whole(out / "validation.html", page_of(document, {"errors.js", "suite.js"}));
  }
  return {code, arguments.json ? json_text(document) : suite_text(document), complaints};
}

CommandOutput validate_any(const Arguments& arguments, Console console) {
  std::optional<TemporaryFolder> scratch;
  const fs::path out =
      arguments.out_folder ? fs::path(*arguments.out_folder) : scratch.emplace().path();
  if (arguments.file.empty()) {
    unpack_published_suite(out / "published");
    return validate_suite(out / "published", out, arguments, console);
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

}  // namespace tilesim
