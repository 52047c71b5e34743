#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace tilesim {

enum class ExitCode : std::uint8_t { Done, InternalError, BadInput, DoesNotFit, CheckFailed };

struct Console {
  std::ostream& out;
  std::ostream& errors;
};

struct Arguments {
  std::string workload;
  std::optional<std::string> machine;
  std::vector<std::string> overrides;
  bool check = false;
  bool json = false;
  std::optional<std::string> dump_folder;
  std::optional<std::string> out_folder;
};

ExitCode run_command(const Arguments& arguments, Console console);
ExitCode plan_command(const Arguments& arguments, Console console);
ExitCode machines_command(const Arguments& arguments, Console console);

/// The whole program: parses the words after its name, runs the command, and reports any error.
ExitCode run_program(std::vector<std::string> words, Console console);

}  // namespace tilesim
