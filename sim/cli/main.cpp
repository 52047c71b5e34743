#include <iostream>

#include <unistd.h>

#include "sim/cli/commands.hpp"

int main(int argc, char** argv) {
  const tilesim::Console console{std::cout, std::cerr, isatty(STDERR_FILENO) != 0};
  return static_cast<int>(tilesim::run_program({argv + 1, argv + argc}, console));
}
