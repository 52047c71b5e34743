#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/machine/machine.hpp"
#include "sim/input/overrides.hpp"
#include "sim/input/settings/field.hpp"

namespace tilesim::input {

struct BuiltinMachine {
  std::string_view name;
  std::string_view text;
};

/// The files of configs/, by name.
std::span<const BuiltinMachine> builtin_machines();

inline constexpr std::string_view default_machine = "gc200";

struct LoadedMachine {
  Machine machine;
  std::string builtin;                   ///< The nearest built-in machine that it extends.
  std::optional<Origin> chips_origin{};  ///< Where the user gave `chips`, if anywhere.
};

/// Loads a machine. `choice` is a built-in name, a path, or a map of the machine's keys. Only the
/// overrides under `machine.` apply.
LoadedMachine load_machine(const Setting& choice, std::span<const Override> overrides = {});

/// Loads a machine by a name or a path from the command line.
LoadedMachine load_machine(std::string_view choice, std::span<const Override> overrides = {});

/// The rest of an override's path, if it sets a key of the machine.
std::optional<std::string_view> machine_path(const Override& change);

}  // namespace tilesim::input
