#pragma once

#include <sstream>

#include "sim/cli/commands.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

struct Reply {
  int code = 0;
  std::string out;
  std::string errors;
};

/// Runs the whole program in this process.
inline Reply command(const Strings& words, bool on_terminal = false) {
  std::ostringstream out;
  std::ostringstream errors;
  const ExitCode code = run_program(words, {out, errors, on_terminal});
  return {static_cast<int>(code), out.str(), errors.str()};
}

}  // namespace tilesim
