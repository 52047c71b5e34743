#include "sim/cli/commands.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "models/compiler/stages.hpp"
#include "models/core/limits.hpp"
#include "sim/cli/output_folders.hpp"
#include "sim/input/literal.hpp"
#include "sim/input/machines.hpp"
#include "sim/input/workload_files.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/machine_text.hpp"
#include "sim/report/progress.hpp"
#include "sim/report/report.hpp"
#include "sim/run/fitting_settings.hpp"

namespace tilesim {
namespace {

std::vector<Override> overrides_of(const Arguments& arguments) {
  std::vector<Override> overrides;
  overrides.reserve(arguments.overrides.size());
  for (const std::string& assignment : arguments.overrides) {
    overrides.push_back(Override::parse(assignment));
  }
  if (arguments.dtype) {
    overrides.push_back({"run.dtype", Literal(*arguments.dtype).at(Origin::of("--dtype"))});
  }
  if (!arguments.inputs.empty()) {
    overrides.push_back({"run.inputs", Literal(arguments.inputs).at(Origin::of("--input"))});
  }
  return overrides;
}

void check_vcd_tiles(std::span<const Count> tiles, const Job& job) {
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

Job load(const Arguments& arguments, const Assignments& changes = {}) {
  std::vector<Override> overrides = overrides_of(arguments);
  std::ranges::transform(changes, std::back_inserter(overrides), Override::parse);
  return load_file(arguments.file, arguments.machine, overrides);
}

struct FinishedJob {
  Job job;
  Result result;
};

/// Loads the workload, does the work, and writes and prints its result. Whatever can be refused is
/// refused before the work starts.
FinishedJob carry_out(const Arguments& arguments, Console console,
                      const std::function<Result(const Job&)>& work) {
  OutputFolders folders(arguments);
  try {
    Job job = load(arguments);
    check_vcd_tiles(arguments.vcd_tiles, job);
    folders.prepare(job);
    Result result = work(job);
    // Files come first, since a closed pipe ends the program.
    const std::string title = std::filesystem::path(arguments.file).filename().string();
    folders.write(result, title, console.errors);
    console.out << (arguments.json ? json_report(result) : text_report(result, title))
                << std::flush;
    return {std::move(job), std::move(result)};
  } catch (const InputError& error) {
    if (error.is_misfit()) {
      folders.clear();
    }
    throw;
  }
}

std::string as_options(const Assignments& assignments) {
  std::vector<std::string> options;
  for (const std::string& assignment : assignments) {
    options.push_back("--set " + shell_word(printable(assignment)));
  }
  return fmt::to_string(fmt::join(options, " "));
}

/// Advises on an overflow: settings that were tried and fit, or else the cause and the nearest
/// miss.
void advise(const Job& job, const Result& result, const Arguments& arguments, Console console) {
  const std::optional<FitTrial> trial = find_fitting_settings(
      job, result, [&](const Assignments& changes) { return load(arguments, changes); });
  if (trial && trial->fits) {
    console.errors << arguments.file << ": it fits with " << as_options(trial->assignments) << "\n";
    return;
  }
  console.errors << arguments.file << ": " << overflow_cause(result) << "\n";
  if (trial) {
    console.errors << fmt::format("{}: with {}, a tile would still need {}\n", arguments.file,
                                  trial->description, counted(trial->need.count(), "byte"));
  }
}

Result run_showing_progress(const Job& job, RunOptions options, Console console) {
  ProgressBar bar(console.is_terminal ? &console.errors : nullptr,
                  std::ssize(job.workload.schedule.order), "op");
  options.on_progress = [&](Count done, Count total) {
    done < total ? bar.show(done) : bar.draw("Simulating");
  };
  return run_job(job, options);
}

}  // namespace

ExitCode run_command(const Arguments& arguments, Console console) {
  const RunOptions options{.values = arguments.dump_folder.has_value(),
                           .check = arguments.check,
                           .details = arguments.out_folder.has_value(),
                           .chosen_tiles = arguments.vcd_tiles};
  const auto [job, result] = carry_out(arguments, console, [&](const Job& loaded) {
    return run_showing_progress(loaded, options, console);
  });
  if (result.overflows()) {
    console.errors << arguments.file << ": " << overflow_message(result)
                   << (options.values || options.check ? ". No values were computed\n" : "\n");
    advise(job, result, arguments, console);
    return ExitCode::DoesNotFit;
  }
  if (result.checks && !result.check_passed()) {
    console.errors << arguments.file << ": " << check_message(*result.checks) << "\n";
    return ExitCode::CheckFailed;
  }
  return ExitCode::Done;
}

ExitCode plan_command(const Arguments& arguments, Console console) {
  const Result result = carry_out(arguments, console, plan_job).result;
  if (result.overflows()) {
    console.errors << arguments.file << ": " << overflow_message(result) << "\n"
                   << arguments.file << ": " << overflow_cause(result) << "\n";
    return ExitCode::DoesNotFit;
  }
  return ExitCode::Done;
}

ExitCode ir_command(const Arguments& arguments, Console console) {
  const Job job = load_file(arguments.file, arguments.machine, overrides_of(arguments));
  console.out << ir_after(arguments.stage, job.workload, job.machine);
  return ExitCode::Done;
}

ExitCode convert_command(const Arguments& arguments, Console console) {
  console.out << converted(arguments.file, overrides_of(arguments));
  return ExitCode::Done;
}

ExitCode machines_command(const Arguments& arguments, Console console) {
  const std::vector<Override> overrides = overrides_of(arguments);
  for (const Override& change : overrides) {
    if (!machine_path(change)) {
      throw InputError(change.value.origin, "only a machine's keys can be set here",
                       "start the key with 'machine.'");
    }
  }
  const bool lists = !arguments.machine && overrides.empty();
  const std::string choice = arguments.machine.value_or(std::string(default_machine));
  console.out << (lists ? machine_list() : machine_yaml(load_machine(choice, overrides)));
  return ExitCode::Done;
}

}  // namespace tilesim
