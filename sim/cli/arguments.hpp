#pragma once

#include <span>

#include "sim/cli/commands.hpp"

namespace tilesim::cli {

/// Whether the first word is a command's name, rather than an option such as --help.
bool starts_with_command(std::span<const std::string> words);

/// Parses the words after the program's name into `arguments`. If there is no command to run, it
/// prints the help, the version or the mistake, and returns the code to exit with.
std::optional<ExitCode> parse_arguments(std::vector<std::string> words, Arguments& arguments,
                                        Console console);

}  // namespace tilesim::cli
