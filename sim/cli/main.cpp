#include <iostream>

#include "sim/cli/commands.hpp"

int main(int argc, char** argv) {
  return static_cast<int>(tilesim::run_program({argv + 1, argv + argc}, {std::cout, std::cerr}));
}
