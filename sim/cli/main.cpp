#include <csignal>
#include <iostream>

#include <unistd.h>

#include "sim/cli/commands.hpp"

/// jemalloc's options. A run builds a large program and then ends, so huge pages spare it most of
/// its page faults.
const char* malloc_conf = "thp:always,metadata_thp:always";

int main(int argc, char** argv) {
  // A file past `ulimit -f` is then an error with a message, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  const tilesim::Console console{std::cout, std::cerr, isatty(STDERR_FILENO) != 0};
  return static_cast<int>(tilesim::run_program({argv + 1, argv + argc}, console));
}
