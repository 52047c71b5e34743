#include <algorithm>

#include <CLI/CLI.hpp>

#include "models/core/errors.hpp"
#include "models/settings/field.hpp"
#include "sim/cli/commands.hpp"

namespace tilesim {
namespace {

void add_set_option(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--set", arguments.overrides,
                  "Change one key, as in machine.tile.memory=1MiB or tensors.x.dtype=half")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

CLI::App& add_workload_command(CLI::App& app, const std::string& name,
                               const std::string& description, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, description);
  command.add_option("workload", arguments.workload, "A YAML file")->type_name("FILE")->required();
  command
      .add_option("-m,--machine", arguments.machine,
                  "A built-in machine or a YAML file (default: the workload's, else gc200)")
      ->type_name("MACHINE")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  add_set_option(command, arguments);
  command.add_flag("--json", arguments.json, "Print the JSON report in place of the text");
  command.add_option("--out", arguments.out_folder, "Write report.json and ops.csv")
      ->type_name("DIR");
  return command;
}

ExitCode dispatch(std::vector<std::string> words, Console console, Arguments& arguments) {
  CLI::App app("A cycle-level simulator of tiled, bulk-synchronous accelerators", "tilesim");
  CLI::App& run = add_workload_command(app, "run", "Simulate a workload", arguments);
  run.add_flag("--check", arguments.check, "Compute values, and compare them with the reference");
  run.add_option("--dump", arguments.dump_folder, "Compute values, and write each output as .npy")
      ->type_name("DIR");
  const CLI::App& plan =
      add_workload_command(app, "plan", "Plan and estimate, without simulating", arguments);
  CLI::App& machines =
      *app.add_subcommand("machines", "List the built-in machines, or print one in full");
  machines.add_option("machine", arguments.machine, "A built-in machine or a YAML file")
      ->type_name("MACHINE");
  add_set_option(machines, arguments);
  app.require_subcommand(0, 1);

  if (!words.empty() && !words.front().starts_with('-')) {
    const Setting command{Setting::Kind::Scalar, Origin::of("tilesim"), {}, words.front(), {}};
    Field(command, "the command").position_among({"run", "plan", "machines"});
  }
  std::ranges::reverse(words);  // CLI11 takes them from the back.
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error, console.out, console.errors) == 0 ? ExitCode::Done : ExitCode::BadInput;
  }
  if (run.parsed()) {
    return run_command(arguments, console);
  }
  if (plan.parsed()) {
    return plan_command(arguments, console);
  }
  if (machines.parsed()) {
    return machines_command(arguments, console);
  }
  console.errors << app.help();
  return ExitCode::BadInput;
}

}  // namespace

ExitCode run_program(std::vector<std::string> words, Console console) {
  Arguments arguments;
  try {
    const ExitCode code = dispatch(std::move(words), console, arguments);
    if (!console.out.flush()) {
      throw InputError(Origin{}, "cannot write to standard output", "check where it leads");
    }
    return code;
  } catch (const InputError& error) {
    console.errors << error.at(Origin::of(arguments.workload)).what() << "\n";
    return error.is_misfit() ? ExitCode::DoesNotFit : ExitCode::BadInput;
  } catch (const std::bad_alloc&) {
    console.errors << "tilesim: this computer ran out of memory; try a smaller workload\n";
  } catch (const std::exception& error) {
    console.errors << "tilesim: internal error: " << error.what() << "; please report it\n";
  }
  return ExitCode::InternalError;
}

}  // namespace tilesim
