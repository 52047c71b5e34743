#include "sim/cli/arguments.hpp"

#include <algorithm>

#include <CLI/CLI.hpp>

#include "models/core/limits.hpp"
#include "models/core/version.hpp"
#include "sim/cli/examples.hpp"

namespace tilesim::cli {
namespace {

void add_set_option(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--set", arguments.overrides, "Change one key, as in machine.tile.memory=1MiB")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_model_options(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--input", arguments.inputs,
                  "Data for an ONNX model's next input (.npy or .pb), or NAME=FILE")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command
      .add_option("--dtype", arguments.dtype, "Run a model's floating-point tensors as this type")
      ->type_name("TYPE");
}

CLI::App& add_job_command(CLI::App& app, const std::string& name, const std::string& description,
                          Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, description);
  command.add_option("workload", arguments.file, "A YAML file, an ONNX model or a CSV layer list")
      ->type_name("FILE")
      ->required();
  command
      .add_option("-m,--machine", arguments.machine,
                  "A built-in machine or a YAML file (default: the workload's, else gc200)")
      ->type_name("MACHINE")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  add_set_option(command, arguments);
  add_model_options(command, arguments);
  return command;
}

CLI::App& add_workload_command(CLI::App& app, const std::string& name,
                               const std::string& description, Arguments& arguments) {
  CLI::App& command = add_job_command(app, name, description, arguments);
  command.add_flag("--json", arguments.json, "Print the JSON report in place of the text");
  command
      .add_option("--out", arguments.out_folder,
                  "Write report.html, report.json, ops.csv and, of a run, trace.json")
      ->type_name("DIR");
  return command;
}

void add_run(CLI::App& app, Arguments& arguments) {
  CLI::App& run = add_workload_command(app, "run", "Simulate a workload", arguments);
  run.add_flag("--check", arguments.check, "Compute values, and compare them with the reference");
  run.add_option("--dump", arguments.dump_folder, "Compute values, and write each output as .npy")
      ->type_name("DIR");
  run.add_option("--vcd", arguments.vcd_tiles,
                 "Also write tiles.vcd, for these tiles, as in 0,1,64")
      ->type_name("TILES")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->needs("--out");
}

void add_ir(CLI::App& app, Arguments& arguments) {
  add_job_command(app, "ir", "Print what the compiler makes of a workload", arguments)
      .add_option("--after", arguments.stage,
                  "read, the name of a pass, outline (default) or layout")
      ->type_name("STAGE");
}

void add_convert(CLI::App& app, Arguments& arguments) {
  CLI::App& convert = *app.add_subcommand("convert", "Print a model as a YAML workload");
  convert.add_option("model", arguments.file, "An ONNX model or a CSV layer list")
      ->type_name("FILE")
      ->required();
  add_set_option(convert, arguments);
  add_model_options(convert, arguments);
}

void add_machines(CLI::App& app, Arguments& arguments) {
  CLI::App& machines =
      *app.add_subcommand("machines", "List the built-in machines, or print one in full");
  machines.add_option("machine", arguments.machine, "A built-in machine or a YAML file")
      ->type_name("MACHINE");
  add_set_option(machines, arguments);
}

CLI::App& add_study_command(CLI::App& app, const std::string& name, const std::string& description,
                            Arguments& arguments) {
  constexpr std::int64_t most_jobs = 10'000;
  CLI::App& command = *app.add_subcommand(name, description);
  command.add_option("study", arguments.file, "A YAML file")->type_name("FILE");
  command
      .add_option("--out", arguments.out_folder,
                  "Where the results go. Points that are there already are not run again")
      ->type_name("DIR");
  command.add_option("-j,--jobs", arguments.jobs, "Points at a time (default: one per core)")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{1}, most_jobs).description(""));
  return command;
}

void add_json_flag(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Print JSON in place of the text");
}

void add_sweep(CLI::App& app, Arguments& arguments) {
  CLI::App& sweep = add_study_command(app, "sweep", "Run every point of a study", arguments);
  sweep.get_option("study")->required();
  sweep.get_option("--out")->required();
  sweep.add_option("--shard", arguments.shard, "Run only every Nth point, from the Ith")
      ->type_name("I/N");
  sweep
      .add_flag("--slurm", arguments.slurm,
                "Run it as a Slurm job array of --jobs shards (default 64)")
      ->excludes("--shard");
  sweep
      .add_option("--sbatch", arguments.sbatch_options,
                  "Pass one option to sbatch, as in --sbatch=--cpus-per-task=4")
      ->type_name("OPTION")
      ->allow_extra_args(false)
      ->needs("--slurm");
}

void add_compare(CLI::App& app, Arguments& arguments) {
  CLI::App& compare = *app.add_subcommand("compare", "Say what changed between two reports");
  compare.add_option("a", arguments.file, "A report.json, or its folder")->required();
  compare.add_option("b", arguments.other_file, "Another")->required();
  add_json_flag(compare, arguments);
}

void add_validate(CLI::App& app, Arguments& arguments) {
  CLI::App& validate = add_study_command(
      app, "validate", "Judge a study's estimates, and its simulations where it has measurements",
      arguments);
  validate.get_option("study")->description(
      "A YAML file, or a folder of them (default: the published measurements)");
  add_json_flag(validate, arguments);
}

void add_search(CLI::App& app, Arguments& arguments) {
  CLI::App& search = add_study_command(
      app, "search", "Find a study's best point under its constraints, in few runs", arguments);
  search.get_option("study")->description("A YAML file with minimize or maximize")->required();
  search.get_option("--out")->required();
  search
      .add_option("--budget", arguments.budget,
                  "The most points to run (default: a third of them, from 12 to 200)")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{1}, limits::study_points).description(""));
  search.add_option("--seed", arguments.seed, "Another seed tries other points (default: 0)")
      ->type_name("N");
  add_json_flag(search, arguments);
}

void add_calibrate(CLI::App& app, Arguments& arguments) {
  CLI::App& calibrate = add_study_command(
      app, "calibrate", "Fit machine keys to a study's measurements, and print the machine",
      arguments);
  calibrate.get_option("study")->description("A YAML file with measured.* keys")->required();
  calibrate.get_option("--out")->description("Write machine.yaml and calibration.json");
  calibrate.add_option("--fit", arguments.fitted_keys, "Keys to fit, as in machine.sync.cycles")
      ->type_name("KEY")
      ->required();
  calibrate
      .add_option("--folds", arguments.folds,
                  "Test the fit by leaving out each of N groups of points (default: 4; 0 for none)")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{0}, limits::study_points).description(""));
  calibrate.add_flag("--json", arguments.json, "Print JSON in place of the machine file");
}

void add_commands(CLI::App& app, Arguments& arguments) {
  add_run(app, arguments);
  add_workload_command(app, "plan", "Plan and estimate, without simulating", arguments);
  add_ir(app, arguments);
  add_convert(app, arguments);
  add_machines(app, arguments);
  add_sweep(app, arguments);
  add_compare(app, arguments);
  add_validate(app, arguments);
  add_search(app, arguments);
  add_calibrate(app, arguments);
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", "tilesim " + std::string(version()), "Print the version");
  app.footer(examples_of(""));
  for (CLI::App* command : app.get_subcommands({})) {
    command->footer(examples_of(command->get_name()));
  }
}

}  // namespace

bool starts_with_command(std::span<const std::string> words) {
  return !words.empty() && !words.front().starts_with('-');
}

std::optional<ExitCode> parse_arguments(std::vector<std::string> words, Arguments& arguments,
                                        Console console) {
  const bool has_command = starts_with_command(words);
  CLI::App app("A cycle-level simulator of tiled, bulk-synchronous accelerators", "tilesim");
  add_commands(app, arguments);
  std::ranges::reverse(words);  // CLI11 takes them from the back.
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error, console.out, console.errors) == 0 ? ExitCode::Done : ExitCode::BadInput;
  }
  if (!has_command) {
    console.errors << app.help();
    return ExitCode::BadInput;
  }
  return std::nullopt;
}

}  // namespace tilesim::cli
