#include "sim/cli/commands.hpp"

#include <filesystem>

#include "sim/input/machines.hpp"
#include "sim/input/npy.hpp"
#include "sim/input/yaml.hpp"
#include "sim/report/machine_text.hpp"
#include "sim/report/output_files.hpp"
#include "sim/report/report.hpp"
#include "sim/run/fitting_factor.hpp"

namespace tilesim {
namespace {

std::vector<Override> overrides_of(const Arguments& arguments) {
  std::vector<Override> overrides;
  overrides.reserve(arguments.overrides.size());
  for (const std::string& assignment : arguments.overrides) {
    overrides.push_back(Override::parse(assignment));
  }
  return overrides;
}

/// Whatever can be refused is refused before the work starts.
Job prepare(const Setting& document, const Arguments& arguments) {
  Job job = load_job(document, arguments.machine, overrides_of(arguments));
  if (arguments.dump_folder) {
    check_dump_names(job.workload.output_names);
    prepare_folder(*arguments.dump_folder);
  }
  if (arguments.out_folder) {
    prepare_folder(*arguments.out_folder);
  }
  return job;
}

void deliver(const Result& result, const Arguments& arguments, Console console) {
  using std::filesystem::path;
  if (arguments.out_folder) {
    write_whole(path(*arguments.out_folder) / "report.json", json_report(result));
    write_whole(path(*arguments.out_folder) / "ops.csv", ops_csv(result));
  }
  if (arguments.dump_folder) {
    for (const NamedArray& output : result.outputs) {
      write_whole(path(*arguments.dump_folder) / dump_file_name(output.name),
                  to_npy(output.values));
    }
  }
  console.out << (arguments.json
                      ? json_report(result)
                      : text_report(result, path(arguments.workload).filename().string()));
}

void suggest_factor(const Result& result, const Setting& document, const Arguments& arguments,
                    Console console) {
  const auto assignment = [](Count factor) {
    return "run.batch_serialization.factor=" + std::to_string(factor);
  };
  const auto job_with = [&](Count factor) {
    std::vector<Override> overrides = overrides_of(arguments);
    overrides.push_back(Override::parse(assignment(factor)));
    return load_job(document, arguments.machine, overrides);
  };
  if (const std::optional<Count> factor = fitting_factor(result, job_with)) {
    console.errors << arguments.workload << ": it fits in slices, with --set "
                   << assignment(*factor) << "\n";
  }
}

}  // namespace

ExitCode run_command(const Arguments& arguments, Console console) {
  const RunOptions options{.values = arguments.dump_folder.has_value(), .check = arguments.check};
  const Setting document = read_yaml(arguments.workload, {});
  const Result result = run_job(prepare(document, arguments), options);
  deliver(result, arguments, console);
  console.out.flush();
  if (result.simulation && !result.simulation->memory.fits) {
    console.errors << arguments.workload << ": "
                   << overflow_message(result.simulation->memory, result.machine)
                   << (options.values || options.check ? ". No values were computed\n" : "\n");
    if (const std::optional<std::string> advice = memory_advice(result)) {
      console.errors << *advice << "\n";
    }
    suggest_factor(result, document, arguments, console);
    return ExitCode::DoesNotFit;
  }
  if (result.checks && !result.check_passed()) {
    console.errors << arguments.workload << ": " << check_message(*result.checks) << "\n";
    return ExitCode::CheckFailed;
  }
  return ExitCode::Done;
}

ExitCode plan_command(const Arguments& arguments, Console console) {
  const Result result = plan_job(prepare(read_yaml(arguments.workload, {}), arguments));
  deliver(result, arguments, console);
  if (const std::optional<std::string> advice = memory_advice(result)) {
    console.out.flush();
    console.errors << *advice << "\n";
    return ExitCode::DoesNotFit;
  }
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
