#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/cli/commands.hpp"
#include "sim/report/output_files.hpp"
#include "sim/study/check.hpp"
#include "sim/study/comparison.hpp"
#include "sim/study/processes.hpp"
#include "sim/study/results.hpp"
#include "sim/study/slurm.hpp"
#include "sim/study/validation.hpp"

namespace tilesim {
namespace {

Shard shard_of(const Arguments& arguments) {
  if (!arguments.shard) {
    return {};
  }
  std::istringstream text(*arguments.shard);
  Shard shard;
  char slash = 0;
  text >> shard.first >> slash >> shard.of;
  if (!text || !text.eof() || slash != '/' || shard.first < 0 || shard.first >= shard.of ||
      shard.of > INT32_MAX) {
    throw InputError(Origin::of("--shard " + *arguments.shard), "this is no shard",
                     "write I/N, with I from 0 to N - 1");
  }
  return shard;
}

struct Progress {
  Count reused = 0;
  bool was_interrupted = false;
};

/// Runs the points that the folder lacks.
Progress complete(const Study& study, StudyFolder& folder, const Arguments& arguments,
                  Console console) {
  constexpr Count usual_array_size = 64;
  const Shard shard = shard_of(arguments);
  if (!arguments.shard) {
    folder.realign();
  }
  const std::vector<Count> points = points_to_run(study, folder, shard);
  const Count own = ceil_div(std::max<Count>(study.size() - shard.first, 0), shard.of);
  Progress progress{own - std::ssize(points)};
  std::ostream* terminal = console.is_terminal ? &console.errors : nullptr;
  try {
    if (!arguments.slurm) {
      run_points(points, folder, arguments.jobs.value_or(available_cores()), terminal);
    } else if (!points.empty()) {
      const Count shards = std::min(arguments.jobs.value_or(usual_array_size), study.size());
      run_on_slurm(study, folder, shards, terminal);
    }
  } catch (const Interruption&) {
    progress.was_interrupted = true;
  }
  return progress;
}

void write_results(const Results& results, const StudyFolder& folder) {
  write_whole(folder.path() / "results.csv", results.csv());
  write_whole(folder.path() / "results.html", results.page());
}

/// Says what went wrong, if anything did.
ExitCode conclude(const Study& study, const Results& results, const Arguments& arguments,
                  Progress progress, Console console) {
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
  if (results.count_of(Status::Error) == 0) {
    return ExitCode::Done;
  }
  return results.has_only_input_errors() ? ExitCode::BadInput : ExitCode::InternalError;
}

}  // namespace

ExitCode sweep_command(const Arguments& arguments, Console console) {
  const Shard shard = shard_of(arguments);
  const Study study = read_study(arguments.file);
  check_study(study);
  StudyFolder folder(arguments.out_folder.value(), study);
  const Progress progress = complete(study, folder, arguments, console);

  Results results(study);
  for_each_finished(study, folder, shard, std::bind_front(&Results::add, &results));
  console.out << results.table() << "\n" << results.tally();
  if (progress.reused > 0) {
    console.out << fmt::format(" ({} from an earlier run)", with_commas(progress.reused));
  }
  if (arguments.shard) {
    console.out << ". Run it without --shard to gather all the shards\n";
  } else {
    write_results(results, folder);
    console.out << fmt::format(". See {} and results.csv\n",
                               (folder.path() / "results.html").string());
  }
  return conclude(study, results, arguments, progress, console);
}

ExitCode validate_command(const Arguments& arguments, Console console) {
  const Study study = read_study(arguments.file);
  check_study(study);
  std::optional<TemporaryFolder> scratch;
  StudyFolder folder(
      arguments.out_folder ? *arguments.out_folder : scratch.emplace().path().string(), study);
  const Progress progress = complete(study, folder, arguments, console);

  Results results(study);
  Validation validation(study);
  for_each_finished(study, folder, {}, [&](const Finished& finished) {
    results.add(finished);
    validation.add(finished);
  });
  const Json document = validation.document();
  if (arguments.out_folder) {
    write_results(results, folder);
    write_whole(folder.path() / "validation.json", json_text(document));
    write_whole(folder.path() / "validation.html", validation.page());
  }
  console.out << (arguments.json ? json_text(document)
                                 : fmt::format("{}, {}\n\n{}", study.file.filename().string(),
                                               results.tally(), validation_text(document)));
  const ExitCode code = conclude(study, results, arguments, progress, console);
  if (const std::optional<std::string> failure = validation.failure();
      failure && code == ExitCode::Done) {
    console.errors << *failure << "\n";
    return ExitCode::CheckFailed;
  }
  return code;
}

ExitCode compare_command(const Arguments& arguments, Console console) {
  const Json comparison = compare_reports(arguments.file, arguments.other_file);
  console.out << (arguments.json ? json_text(comparison) : comparison_text(comparison));
  return ExitCode::Done;
}

}  // namespace tilesim
