#include "sim/study/calibration/fitted_machine.hpp"

#include <set>

#include <fmt/core.h>

#include "sim/input/formats/yaml.hpp"
#include "sim/study/machine_figures.hpp"

namespace tilesim::study {
namespace {

const input::MachineKey& key_to_fit(const Study& study, const std::string& name) {
  const Origin origin = Origin::of("--fit " + name);
  const std::string prefix = fmt::format("{}.", machine_key);
  const std::string whole_name = name.starts_with(prefix) ? name : prefix + name;
  const input::MachineKey* key = machine_key_named(whole_name);
  if (key == nullptr) {
    std::vector<std::string> names;
    std::ranges::transform(input::machine_keys(), std::back_inserter(names), study_key_of);
    throw InputError(origin, "a machine has no such key",
                     suggestion(whole_name, Words(names.begin(), names.end())));
  }
  if (!key->choices.empty()) {
    throw InputError(origin, "this key is no number",
                     "calibrate with each of its values in the study's machine, and compare");
  }
  if (std::ranges::count(study.keys, whole_name) > 0) {
    throw InputError(origin, "the study sweeps this key",
                     "take it out of the sweep; a value to start from goes under 'machine'");
  }
  return *key;
}

/// The machine's keys that the study sets differently from point to point.
std::set<std::string> varied_machine_keys(const Study& study, std::span<const Count> points) {
  const Point first = study.point(points.front());
  std::set<std::string> varied;
  for (const Count index : points) {
    const Point point = study.point(index);
    for (const std::string& key : study.keys) {
      if (input::machine_path({key, {}}) && point.text_of(key) != first.text_of(key)) {
        varied.insert(key);
      }
    }
  }
  return varied;
}

Point point_without(const Study& study, Count index, const std::set<std::string>& keys) {
  Point point;
  point.add(study.common);
  const std::vector<Count> choices = study.choices_of(index);
  for (std::size_t axis = 0; axis < choices.size(); ++axis) {
    Choice choice = study.axes[axis].choices[choices[axis]];
    std::erase_if(choice,
                  [&](const input::Override& change) { return keys.contains(change.path); });
    point.add(choice);
  }
  return point;
}

}  // namespace

FittedKeys read_fitted_keys(const Study& study, std::span<const std::string> names) {
  FittedKeys keys;
  for (const std::string& name : names) {
    const input::MachineKey* key = &key_to_fit(study, name);
    if (std::ranges::count(keys, key) > 0) {
      throw InputError(Origin::of("--fit " + name), "this key is named twice", "name it once");
    }
    keys.push_back(key);
  }
  return keys;
}

input::LoadedMachine shared_machine(const Study& study, std::span<const Count> points,
                                    const FittedKeys& keys, const Choice& changes) {
  const std::set<std::string> varied = varied_machine_keys(study, points);
  const auto machine_at = [&](Count index) {
    Point point = point_without(study, index, varied);
    point.add(changes);
    return point.load_machine();
  };
  input::LoadedMachine first = machine_at(points.front());
  for (const Count index : points) {
    const input::LoadedMachine other = machine_at(index);
    const auto differs = [&](const input::MachineKey* key) {
      return key->get(other.machine) != key->get(first.machine);
    };
    if (other.builtin != first.builtin || std::ranges::any_of(keys, differs)) {
      throw InputError(
          fmt::format("points {} and {} are on different machines", points.front(), index),
          "calibrate each machine by a study of its own");
    }
  }
  return first;
}

std::string fitted_machine_yaml(const input::LoadedMachine& loaded, const FittedKeys& keys) {
  input::Setting document{input::Setting::Kind::Map};
  const auto write = [&](std::string_view path, const std::string& text) {
    input::apply_override(document, path, input::Setting::scalar(text));
  };
  write("extends", loaded.builtin);
  write("name", loaded.machine.name + "-calibrated");
  // One key can move another, as a chip's bandwidth does its gateway's. So each is compared with
  // what the file gives so far.
  for (const input::MachineKey& key : input::machine_keys()) {
    const Machine so_far = input::load_machine(document).machine;
    if (std::ranges::count(keys, &key) > 0 || key.get(so_far) != key.get(loaded.machine)) {
      write(key.path, key.text(loaded.machine));
    }
  }
  return input::to_yaml(document);
}

}  // namespace tilesim::study
