#include "sim/study/axes.hpp"

#include <fmt/core.h>

#include "sim/study/tables.hpp"

namespace tilesim::study {
namespace {

const Words key_roots{workload_key, machine_key, label_key, "params",   "tensors", "ops",
                      "outputs",    "run",       "train",   "measured", "given"};

std::string_view root_of(std::string_view key) {
  return key.substr(0, key.find('.'));
}

std::vector<Choice> listed_choices(const input::Field& axis) {
  std::vector<Choice> choices;
  for (const input::Field& point : axis.items()) {
    if (!point.is_map()) {
      check_study_key(axis.key(), axis.origin());
    }
    Choice& choice = choices.emplace_back();
    for (const input::Setting& entry : point.setting().children) {
      check_study_key(entry.key, entry.origin);
      choice.push_back({entry.key, entry});
    }
  }
  return choices;
}

bool is_table(const input::Field& axis) {
  return axis.is_map() && axis.key().find('.') == std::string::npos &&
         (!is_study_key(axis.key()) || axis.find("file"));
}

/// Whether an axis lists whole points rather than values of one key. Its name does not tell: an
/// axis of points may be called `machine` or `run`.
bool holds_points(const input::Field& axis) {
  const auto is_point = [](const input::Setting& item) {
    return std::ranges::any_of(item.children, [](const input::Setting& entry) {
      return entry.key == label_key || (is_study_key(entry.key) && root_of(entry.key) != entry.key);
    });
  };
  return axis.is_list() && std::ranges::any_of(axis.setting().children, is_point);
}

}  // namespace

bool is_study_key(std::string_view key) {
  return std::ranges::count(key_roots, root_of(key)) > 0;
}

void check_study_key(const std::string& key, const Origin& origin) {
  if (!is_study_key(key)) {
    throw InputError(origin, fmt::format("'{}' is no key that a study can set", key),
                     "start it as for --set, as in params.n or machine.tiles; " +
                         suggestion(root_of(key), key_roots));
  }
}

std::vector<std::string> SweepAxis::keys() const {
  std::vector<std::string> all;
  for (const Choice& choice : choices) {
    for (const input::Override& change : choice) {
      if (std::ranges::count(all, change.path) == 0) {
        all.push_back(change.path);
      }
    }
  }
  return all;
}

SweepAxis read_sweep_axis(const input::Field& field) {
  SweepAxis axis{field.key(), {}};
  if (is_table(field)) {
    field.allow_only({"file"});
    read_axis_table(field.require("file", "name a CSV file, or list the points"), axis);
  } else if (!is_study_key(axis.name) || holds_points(field)) {
    axis.choices = listed_choices(field);
  } else {
    for (const input::Field& value : field.is_map() ? std::vector{field} : field.items()) {
      axis.choices.push_back({{axis.name, value.setting()}});
    }
  }
  if (axis.choices.empty()) {
    field.refuse("the axis has no values", "give it one or more, or leave it out");
  }
  return axis;
}

}  // namespace tilesim::study
