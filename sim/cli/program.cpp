// Runs the command that the arguments name, and turns its exceptions into messages and exit codes.
#include <filesystem>

#include "models/core/errors.hpp"
#include "sim/cli/arguments.hpp"
#include "sim/input/settings/field.hpp"

namespace tilesim::cli {
namespace {

using Command = ExitCode (*)(const Arguments&, Console);

/// Refuses an unknown name, and suggests the nearest.
Command command_named(const std::string& name) {
  const input::Setting word = input::Setting::scalar(name, Origin::of("tilesim"));
  return input::Field(word, "the command")
      .choice<Command>({{"run", run_command},
                        {"plan", plan_command},
                        {"ir", ir_command},
                        {"convert", convert_command},
                        {"machines", machines_command},
                        {"sweep", sweep_command},
                        {"compare", compare_command},
                        {"validate", validate_command},
                        {"search", search_command},
                        {"calibrate", calibrate_command}});
}

ExitCode dispatch(std::vector<std::string> words, Console console, Arguments& arguments) {
  const Command command = starts_with_command(words) ? command_named(words.front()) : nullptr;
  const std::optional<ExitCode> early_exit = parse_arguments(std::move(words), arguments, console);
  if (early_exit || command == nullptr) {
    return early_exit.value_or(ExitCode::BadInput);
  }
  return command(arguments, console);
}

}  // namespace

ExitCode report_fault(const std::exception_ptr& fault, std::ostream& errors) {
  try {
    std::rethrow_exception(fault);
  } catch (const std::bad_alloc&) {
    errors << "tilesim: this computer ran out of memory; try a smaller workload\n";
  } catch (const std::exception& error) {
    errors << "tilesim: internal error: " << error.what() << "; please report it\n";
  }
  return ExitCode::InternalError;
}

ExitCode run_program(std::vector<std::string> words, Console console) {
  Arguments arguments;
  try {
    const ExitCode code = dispatch(std::move(words), console, arguments);
    if (!console.out.flush()) {
      throw InputError(Origin{}, "cannot write to standard output", "check where it leads");
    }
    return code;
  } catch (const InputError& error) {
    console.errors << error.at(Origin::of(arguments.file)).what() << "\n";
    return error.is_capacity_error() ? ExitCode::DoesNotFit : ExitCode::BadInput;
  } catch (const std::filesystem::filesystem_error& error) {
    console.errors << error.path1().string() << ": " << error.code().message()
                   << "; choose a folder that can be written and has room\n";
    return ExitCode::BadInput;
  } catch (const std::exception&) {
    return report_fault(std::current_exception(), console.errors);
  }
}

}  // namespace tilesim::cli
