#include <iostream>

#include <mimalloc.h>
#include <unistd.h>

#include "sim/cli/commands.hpp"

int main(int argc, char** argv) {
  // A large program is millions of small objects, and small pages would slow it by a third.
  mi_option_enable(mi_option_large_os_pages);
  const tilesim::Console console{std::cout, std::cerr, isatty(STDERR_FILENO) != 0};
  return static_cast<int>(tilesim::run_program({argv + 1, argv + argc}, console));
}
