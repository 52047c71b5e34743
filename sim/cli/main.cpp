#include <csignal>
#include <cstdlib>
#include <iostream>

#include <unistd.h>

#include "sim/cli/commands.hpp"

/// jemalloc's options. A run builds a large program and then ends, so huge pages spare it most of
/// its page faults. It makes and frees vertices by the thousand, so each thread's cache of free
/// blocks is trimmed only once in 16 MiB of allocations.
const char* malloc_conf = "thp:always,metadata_thp:always,tcache_gc_incr_bytes:16777216";

namespace {

/// SystemC's destructors allocate, so they throw again once memory has run out.
[[noreturn]] void end_with_message() {
  if (const std::exception_ptr fault = std::current_exception()) {
    std::_Exit(static_cast<int>(tilesim::cli::report_fault(fault, std::cerr)));
  }
  std::abort();
}

}  // namespace

int main(int argc, char** argv) {
  // A file past `ulimit -f` is then an error with a message, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  std::set_terminate(end_with_message);
  const tilesim::cli::Console console{std::cout, std::cerr, isatty(STDERR_FILENO) != 0};
  return static_cast<int>(tilesim::cli::run_program({argv + 1, argv + argc}, console));
}
