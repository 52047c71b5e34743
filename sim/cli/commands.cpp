#include "sim/cli/commands.hpp"

#include <filesystem>

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/literal.hpp"
#include "sim/input/machines.hpp"
#include "sim/input/npy.hpp"
#include "sim/input/workload_files.hpp"
#include "sim/report/machine_text.hpp"
#include "sim/report/output_files.hpp"
#include "sim/report/progress.hpp"
#include "sim/report/report.hpp"
#include "sim/report/tracks.hpp"
#include "sim/run/fitting_factor.hpp"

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

/// Whatever can be refused is refused before the work starts.
Job prepare(const Arguments& arguments) {
  Job job = load_file(arguments.file, arguments.machine, overrides_of(arguments));
  check_vcd_tiles(arguments.vcd_tiles, job);
  if (arguments.dump_folder) {
    check_dump_names(job.workload.output_names);
    prepare_folder(*arguments.dump_folder);
  }
  if (arguments.out_folder) {
    prepare_folder(*arguments.out_folder);
  }
  return job;
}

void write_reports(const Result& result, const std::filesystem::path& folder,
                   std::string_view title) {
  write_whole(folder / "report.json", json_report(result));
  write_whole(folder / "ops.csv", ops_csv(result));
  write_whole(folder / "report.html", html_report(result, title));
  if (result.details) {
    write_whole(folder / "trace.json", perfetto_trace(result));
  }
  if (result.details && !result.details->trace.tiles.empty()) {
    write_whole(folder / "tiles.vcd", vcd_dump(result));
  }
}

void tell_of_omissions(const Result& result, const std::filesystem::path& folder, Console console) {
  for (const std::string& omission : omissions_of(result)) {
    console.errors << (folder / "trace.json").string() << ": " << omission << "\n";
  }
  if (const Trace& trace = result.details->trace; trace.tiles_cut_at) {
    console.errors << (folder / "tiles.vcd").string() << ": " << vcd_cut_text(trace) << "\n";
  }
}

/// Files come first, since a closed pipe ends the program.
void deliver(const Result& result, const Arguments& arguments, Console console) {
  using std::filesystem::path;
  const std::string title = path(arguments.file).filename().string();
  if (arguments.out_folder) {
    write_reports(result, *arguments.out_folder, title);
  }
  if (arguments.dump_folder) {
    for (const NamedArray& output : result.outputs) {
      write_whole(path(*arguments.dump_folder) / dump_file_name(output.name),
                  to_npy(output.values));
    }
  }
  if (arguments.out_folder && result.details) {
    tell_of_omissions(result, *arguments.out_folder, console);
  }
  console.out << (arguments.json ? json_report(result) : text_report(result, title));
}

void suggest_factor(const Result& result, const Arguments& arguments, Console console) {
  const auto assignment = [](Count factor) {
    return "run.batch_serialization.factor=" + std::to_string(factor);
  };
  const auto job_with = [&](Count factor) {
    std::vector<Override> overrides = overrides_of(arguments);
    overrides.push_back(Override::parse(assignment(factor)));
    return load_file(arguments.file, arguments.machine, overrides);
  };
  if (const std::optional<Count> factor = fitting_factor(result, job_with)) {
    console.errors << arguments.file << ": it fits with --set " << assignment(*factor) << "\n";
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
  const Result result = run_showing_progress(prepare(arguments), options, console);
  deliver(result, arguments, console);
  console.out.flush();
  if (result.simulation && !result.simulation->memory.fits) {
    console.errors << arguments.file << ": " << overflow_message(result)
                   << (options.values || options.check ? ". No values were computed\n" : "\n");
    if (const std::optional<std::string> advice = memory_advice(result)) {
      console.errors << *advice << "\n";
    }
    suggest_factor(result, arguments, console);
    return ExitCode::DoesNotFit;
  }
  if (result.checks && !result.check_passed()) {
    console.errors << arguments.file << ": " << check_message(*result.checks) << "\n";
    return ExitCode::CheckFailed;
  }
  return ExitCode::Done;
}

ExitCode plan_command(const Arguments& arguments, Console console) {
  const Result result = plan_job(prepare(arguments));
  deliver(result, arguments, console);
  if (const std::optional<std::string> advice = memory_advice(result)) {
    console.out.flush();
    console.errors << *advice << "\n";
    return ExitCode::DoesNotFit;
  }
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
