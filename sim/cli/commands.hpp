#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace tilesim::cli {

enum class ExitCode : std::uint8_t {
  Done,
  InternalError,
  BadInput,
  DoesNotFit,
  CheckFailed,
  Interrupted = 130,  ///< As a shell reports Ctrl-C.
};

struct Console {
  std::ostream& out;
  std::ostream& errors;
  bool is_terminal = false;  ///< Whether `errors` is a terminal.
};

struct Arguments {
  std::string file;  ///< A workload, a study or a report.
  std::string other_file;
  std::optional<std::string> machine;
  std::vector<std::string> overrides;
  std::vector<std::string> inputs;
  std::optional<std::string> dtype;
  std::string stage = "outline";
  bool check = false;
  bool json = false;
  std::optional<std::string> dump_folder;
  std::optional<std::string> out_folder;
  std::vector<std::int64_t> vcd_tiles;
  std::optional<std::int64_t> jobs;
  std::optional<std::string> shard;
  bool slurm = false;
  std::vector<std::string> sbatch_options;
  std::optional<std::int64_t> budget;
  std::int64_t seed = 0;
  std::vector<std::string> fitted_keys;
  std::int64_t folds = 4;
};

ExitCode run_command(const Arguments& arguments, Console console);
ExitCode plan_command(const Arguments& arguments, Console console);
ExitCode ir_command(const Arguments& arguments, Console console);
ExitCode convert_command(const Arguments& arguments, Console console);
ExitCode machines_command(const Arguments& arguments, Console console);
ExitCode sweep_command(const Arguments& arguments, Console console);
ExitCode search_command(const Arguments& arguments, Console console);
ExitCode calibrate_command(const Arguments& arguments, Console console);
ExitCode compare_command(const Arguments& arguments, Console console);
ExitCode validate_command(const Arguments& arguments, Console console);

/// Tells the user of an exception that no command expects.
ExitCode report_fault(const std::exception_ptr& fault, std::ostream& errors);

/// The whole program: parses the words after its name, runs the command, and reports any error.
ExitCode run_program(std::vector<std::string> words, Console console);

}  // namespace tilesim::cli
