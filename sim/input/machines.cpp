#include "sim/input/machines.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "models/core/limits.hpp"
#include "sim/input/formats/files.hpp"
#include "sim/input/formats/yaml.hpp"
#include "sim/input/machine/energy_keys.hpp"
#include "sim/input/machine/keys.hpp"

namespace tilesim::input {
namespace {

const BuiltinMachine* find_builtin(std::string_view name) {
  const auto found = std::ranges::find(builtin_machines(), name, &BuiltinMachine::name);
  return found == builtin_machines().end() ? nullptr : &*found;
}

/// A built-in machine. It is cached, since a study loads one for every point.
Machine builtin(const BuiltinMachine& entry) {
  thread_local std::map<std::string_view, Machine> known;
  if (const auto found = known.find(entry.name); found != known.end()) {
    return found->second;
  }
  const Setting settings =
      parse_yaml(std::string(entry.text), Origin::of(fmt::format("{}.yaml", entry.name), 1));
  const Setting* base = settings.find("extends");
  Machine machine = base != nullptr ? builtin(*find_builtin(base->text)) : Machine{};
  apply_settings(machine, {settings, ""});
  return known[entry.name] = machine;
}

Setting read_machine_file(const Field& name) {
  const std::filesystem::path path = path_in(name);
  std::error_code ignored;
  if (!path.has_extension() && !std::filesystem::exists(path, ignored)) {
    Words names;
    for (const BuiltinMachine& entry : builtin_machines()) {
      names.push_back(entry.name);
    }
    name.refuse(fmt::format("'{}' is neither a built-in machine nor a file", name.text()),
                suggestion(name.text(), names));
  }
  return read_yaml(path, name.origin());
}

/// Applies a user's settings over those of the machine that they extend.
LoadedMachine extended(const Setting& settings, Count ancestors) {
  const Field document(settings, "");
  check_version(document);
  const std::optional<Field> base = document.find("extends");
  LoadedMachine loaded;
  if (const BuiltinMachine* entry = find_builtin(base ? base->text() : default_machine)) {
    loaded = {builtin(*entry), std::string(entry->name)};
  } else if (base && ancestors < limits::machine_ancestors) {
    loaded = extended(read_machine_file(*base), ancestors + 1);
  } else {
    document.refuse(fmt::format("'extends' leads through more than the limit of {} files",
                                limits::machine_ancestors),
                    "check that no file extends itself");
  }
  apply_settings(loaded.machine, document);
  if (const std::optional<Field> chips = document.find("chips")) {
    loaded.chips_origin = chips->origin();
  }
  return loaded;
}

Setting top_settings(const Setting& choice) {
  if (choice.kind == Setting::Kind::Map) {
    return choice;
  }
  const Field name(choice, choice.key);
  if (find_builtin(name.text()) == nullptr) {
    return read_machine_file(name);
  }
  Setting settings{.kind = Setting::Kind::Map, .origin = choice.origin, .children = {choice}};
  settings.children.front().key = "extends";
  return settings;
}

/// The clock that settings give or inherit. Their other keys are dropped, since they may be invalid
/// until the overrides apply.
Hertz clock_of(Setting settings) {
  std::erase_if(settings.children, [](const Setting& child) {
    return child.key != "extends" && child.key != "clock";
  });
  return extended(settings, 0).machine.clock;
}

}  // namespace

std::span<const BuiltinMachine> builtin_machines() {
  static const auto table = std::to_array<BuiltinMachine>({
#include "builtin_machines.inc"
  });
  return table;
}

std::optional<std::string_view> machine_path(const Override& change) {
  constexpr std::string_view prefix = "machine.";
  if (!change.path.starts_with(prefix)) {
    return std::nullopt;
  }
  return std::string_view(change.path).substr(prefix.size());
}

LoadedMachine load_machine(const Setting& choice, std::span<const Override> overrides) {
  const Setting written = top_settings(choice);
  Setting settings = written;
  Setting changes{.kind = Setting::Kind::Map, .origin = written.origin};
  for (const Override& change : overrides) {
    if (const std::optional<std::string_view> path = machine_path(change)) {
      apply_override(settings, *path, change.value);
      apply_override(changes, *path, change.value);
    }
  }
  LoadedMachine loaded = extended(settings, 0);
  refuse_unused_energy_and_area(loaded.machine, {changes, ""});
  // A voltage that was written for one clock is not meant for the clock that overrides it.
  if (changes.find("clock") != nullptr && implies_voltage_clock({settings, ""}) &&
      !implies_voltage_clock({changes, ""})) {
    loaded.machine.energy.voltage_clock = clock_of(written);
  }
  return loaded;
}

LoadedMachine load_machine(std::string_view choice, std::span<const Override> overrides) {
  return load_machine(Setting::scalar(std::string(choice)), overrides);
}

}  // namespace tilesim::input
