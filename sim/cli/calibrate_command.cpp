#include <nlohmann/json.hpp>

#include "sim/cli/study_run.hpp"
#include "sim/report/output_files.hpp"
#include "sim/study/calibration/calibration.hpp"
#include "sim/study/calibration/fitted_machine.hpp"
#include "sim/study/check.hpp"
#include "sim/study/processes.hpp"

namespace tilesim::cli {

ExitCode calibrate_command(const Arguments& arguments, Console console) {
  if (arguments.folds == 1) {
    throw InputError(Origin::of("--folds 1"), "leaving out the only group leaves nothing to fit to",
                     "give 2 or more, or 0 for no test");
  }
  const study::Study study = study::read_study(arguments.file);
  const study::CalibrationOptions options{
      .keys = study::read_fitted_keys(study, arguments.fitted_keys),
      .folds = arguments.folds,
      .jobs = jobs_of(arguments)};
  study::check_study(study);
  print_notes(study, console);
  if (arguments.out_folder) {
    report::prepare_folder(*arguments.out_folder);
  }
  report::Json document;
  try {
    document = study::calibrate(study, options, terminal_of(console));
  } catch (const study::Interruption&) {
    console.errors << "Stopped. No machine was written\n";
    return ExitCode::Interrupted;
  }
  const std::string machine_file = study::calibration_text(document);
  if (arguments.out_folder) {
    const std::filesystem::path folder = *arguments.out_folder;
    report::write_whole(folder / "machine.yaml", machine_file);
    report::write_whole(folder / "calibration.json", report::json_text(document));
  }
  console.out << (arguments.json ? report::json_text(document) : machine_file) << std::flush;
  for (const std::string& warning : study::calibration_warnings(document)) {
    console.errors << warning << "\n";
  }
  return ExitCode::Done;
}

}  // namespace tilesim::cli
