#include "sim/cli/commands.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "models/compiler/stages.hpp"
#include "models/core/limits.hpp"
#include "sim/cli/output_folders.hpp"
#include "sim/input/cache_length.hpp"
#include "sim/input/machines.hpp"
#include "sim/input/settings/literal.hpp"
#include "sim/input/workload_files.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/machine_text.hpp"
#include "sim/report/output_files.hpp"
#include "sim/report/progress.hpp"
#include "sim/report/report.hpp"
#include "sim/run/build.hpp"
#include "sim/run/fitting_settings.hpp"
#include "sim/run/spread_to_fit.hpp"

namespace tilesim::cli {
namespace {

std::vector<input::Override> overrides_of(const Arguments& arguments) {
  std::vector<input::Override> overrides;
  overrides.reserve(arguments.overrides.size());
  for (const std::string& assignment : arguments.overrides) {
    overrides.push_back(input::Override::parse(assignment));
  }
  if (arguments.dtype) {
    overrides.push_back({"run.dtype", input::Literal(*arguments.dtype).at(Origin::of("--dtype"))});
  }
  if (!arguments.inputs.empty()) {
    overrides.push_back({"run.inputs", input::Literal(arguments.inputs).at(Origin::of("--input"))});
  }
  return overrides;
}

void check_vcd_tiles(std::span<const Count> tiles, const input::Job& job) {
  const Count working = job.workload.schedule.chips * job.workload.run.replicas * job.machine.tiles;
  if (std::ssize(tiles) > limits::chosen_tiles) {
    throw InputError(Origin::of("--vcd"),
                     "this is past the limit of " + counted(limits::chosen_tiles, "tile"),
                     "choose fewer");
  }
  for (const Count tile : tiles) {
    if (tile < 0 || tile >= working) {
      throw InputError(Origin::of("--vcd"), fmt::format("no tile {} is at work", tile),
                       fmt::format("use 0 to {}", working - 1));
    }
  }
}

input::Job load(const Arguments& arguments, const run::Assignments& changes = {}) {
  std::vector<input::Override> overrides = overrides_of(arguments);
  std::ranges::transform(changes, std::back_inserter(overrides), input::Override::parse);
  return input::load_file(arguments.file, arguments.machine, overrides);
}

std::string title_of(const Arguments& arguments) {
  return std::filesystem::path(arguments.file).filename().string();
}

struct FinishedJob {
  input::Job job;
  run::Result result;
};

/// Loads the workload, runs or plans it, and writes and prints the result. All input is checked
/// before the slow part starts.
FinishedJob load_and_report(const Arguments& arguments, Console console,
                            const std::function<run::Result(const input::Job&)>& work) {
  OutputFolders folders(arguments);
  try {
    input::Job job = load(arguments);
    check_vcd_tiles(arguments.vcd_tiles, job);
    folders.prepare(job);
    run::Result result = work(job);
    // Files come first, since a closed pipe ends the program.
    const std::string title = title_of(arguments);
    folders.write(result, title, console.errors);
    console.out << (arguments.json ? report::json_report(result)
                                   : report::text_report(result, title))
                << std::flush;
    return {std::move(job), std::move(result)};
  } catch (const InputError& error) {
    if (error.is_capacity_error()) {
      folders.clear();
    }
    throw;
  }
}

std::string as_options(const run::Assignments& assignments) {
  std::vector<std::string> options;
  for (const std::string& assignment : assignments) {
    options.push_back("--set " + report::shell_word(report::printable(assignment)));
  }
  return fmt::to_string(fmt::join(options, " "));
}

/// What came of a trial, a line each. Settings that fit come last, so that they are easy to copy.
std::vector<std::string> outcome_lines(const run::FitTrial& trial, const run::Result& result) {
  if (!trial.fits) {
    return {fmt::format("with {}, a tile would still need {}", trial.description,
                        counted(trial.need.count(), "byte"))};
  }
  std::vector<std::string> lines;
  if (const std::optional<double> slowdown = run::slowdown_of(trial, result)) {
    lines.push_back(report::slowdown_message(*slowdown));
  }
  lines.push_back("it fits with " + as_options(trial.assignments));
  return lines;
}

/// Prints advice on an overflow: settings that were tried and fit, or else the cause and the trial
/// that came closest.
void advise(const input::Job& job, const run::Result& result, const Arguments& arguments,
            Console console) {
  const std::optional<run::FitTrial> trial = run::find_fitting_settings(
      job, result, [&](const run::Assignments& changes) { return load(arguments, changes); });
  if (!trial || !trial->fits) {
    console.errors << arguments.file << ": " << report::overflow_cause(result) << "\n";
  }
  if (!trial) {
    return;
  }
  const std::vector<std::string> lines = outcome_lines(*trial, result);
  for (const std::string& line : lines) {
    console.errors << arguments.file << ": " << line << "\n";
  }
  if (arguments.out_folder) {  // Trials are slow, so the page was first written without them.
    const std::string outcome = fmt::to_string(fmt::join(lines, "; "));
    report::write_whole(std::filesystem::path(*arguments.out_folder) / "report.html",
                        report::html_report(result, title_of(arguments), outcome));
  }
}

run::Result run_showing_progress(const input::Job& job, run::RunOptions options, Console console) {
  report::ProgressBar bar(console.is_terminal ? &console.errors : nullptr,
                          std::ssize(job.workload.schedule.order), "op");
  options.on_progress = [&](Count done, Count total) {
    if (done < total) {
      bar.show(done);
    } else {
      bar.draw("Simulating");
    }
  };
  try {
    return run::run_job(job, options);
  } catch (const InputError& error) {
    // Decoding past the cache shows up as a bad index deep in the model, which says too little.
    if ((options.values || options.check) && !error.is_capacity_error() && !error.lacks_plan()) {
      input::check_steps_fit_cache(job);
    }
    throw;
  }
}

}  // namespace

ExitCode run_command(const Arguments& arguments, Console console) {
  const run::RunOptions options{.values = arguments.dump_folder.has_value(),
                                .check = arguments.check,
                                .details = arguments.out_folder.has_value(),
                                .chosen_tiles = arguments.vcd_tiles};
  const auto [job, result] = load_and_report(arguments, console, [&](const input::Job& loaded) {
    return run_showing_progress(loaded, options, console);
  });
  if (result.overflows()) {
    console.errors << arguments.file << ": " << report::overflow_message(result)
                   << (options.values || options.check ? ". No values were computed\n" : "\n");
    advise(job, result, arguments, console);
    return ExitCode::DoesNotFit;
  }
  if (result.checks && !result.check_passed()) {
    console.errors << arguments.file << ": " << report::check_message(*result.checks) << "\n";
    return ExitCode::CheckFailed;
  }
  return ExitCode::Done;
}

ExitCode plan_command(const Arguments& arguments, Console console) {
  const run::Result result = load_and_report(arguments, console, run::plan_job).result;
  if (result.overflows()) {
    console.errors << arguments.file << ": " << report::overflow_message(result) << "\n"
                   << arguments.file << ": " << report::overflow_cause(result) << "\n";
    return ExitCode::DoesNotFit;
  }
  return ExitCode::Done;
}

ExitCode ir_command(const Arguments& arguments, Console console) {
  const input::Job job = load(arguments);
  compiler::TempLimits limits;
  std::unique_ptr<const input::Job> respread;
  if (arguments.stage == "layout" || job.workload.run.place.is_automatic()) {
    run::Build build = run::build_to_fit(job, {run::KeptCode::None});
    respread = run::spread_to_fit(build, job, {run::KeptCode::None});
    limits = build.limits;
  }
  const input::Job& placed = respread ? *respread : job;
  console.out << compiler::ir_after(arguments.stage, placed.workload, placed.machine, limits);
  return ExitCode::Done;
}

ExitCode convert_command(const Arguments& arguments, Console console) {
  console.out << converted(arguments.file, overrides_of(arguments));
  return ExitCode::Done;
}

ExitCode machines_command(const Arguments& arguments, Console console) {
  const std::vector<input::Override> overrides = overrides_of(arguments);
  for (const input::Override& change : overrides) {
    if (!input::machine_path(change)) {
      throw InputError(change.value.origin, "only a machine's keys can be set here",
                       "start the key with 'machine.'");
    }
  }
  const bool lists = !arguments.machine && overrides.empty();
  const std::string choice = arguments.machine.value_or(std::string(input::default_machine));
  console.out << (lists ? report::machine_list()
                        : report::machine_yaml(input::load_machine(choice, overrides)));
  return ExitCode::Done;
}

}  // namespace tilesim::cli
