#pragma once

#include <string>

#include "sim/input/machines.hpp"

namespace tilesim::report {

/// Every key with its value and its meaning, as YAML that loads again.
std::string machine_yaml(const input::LoadedMachine& loaded);

/// A line for each built-in machine.
std::string machine_list();

}  // namespace tilesim::report
