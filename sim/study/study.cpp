#include "sim/study/study.hpp"

#include <fmt/core.h>

#include "models/hardware/profile.hpp"
#include "sim/input/formats/yaml.hpp"

namespace tilesim::study {
namespace {

void add_axis(Study& study, const input::Field& field, Count most_points) {
  const Count earlier_points = study.size();
  const SweepAxis& axis = study.axes.emplace_back(read_sweep_axis(field));
  if (std::ssize(axis.choices) > most_points / earlier_points) {
    field.refuse(fmt::format("the study is past the limit of {}", counted(most_points, "point")),
                 most_points < most_searched_points ? "sweep fewer values, or use tilesim search"
                                                    : "sweep fewer values");
  }
  for (const std::string& key : axis.keys()) {
    if (std::ranges::count(study.keys, key) == 0) {
      study.keys.push_back(key);
    } else if (key != label_key) {
      field.refuse(fmt::format("an earlier axis sets {} too", key), "leave it to one axis");
    }
  }
}

Formula read_column(const input::Field& field, const Study& study) {
  if (std::ranges::count(result_columns(), field.key()) > 0 ||
      std::ranges::count(study.keys, field.key()) > 0) {
    field.refuse("the table has this column already", "give it another name");
  }
  return read_formula(field);
}

void read_tolerances(const input::Field& field, Study& study) {
  if (!field.is_map()) {
    study.tolerances[""] = field.number(0, 1);
    return;
  }
  for (const input::Field& entry : field.entries()) {
    if (std::ranges::count(study.keys, std::string(measured_prefix) + entry.key()) == 0) {
      entry.refuse(fmt::format("no point has measured.{}", entry.key()),
                   "name a measured path, without 'measured.'");
    }
    study.tolerances[entry.key()] = entry.number(0, 1);
  }
}

bool always_gives_workload(const SweepAxis& axis) {
  return std::ranges::all_of(axis.choices, [](const Choice& choice) {
    return std::ranges::count(choice, workload_key, &input::Override::path) > 0;
  });
}

}  // namespace

std::vector<ReportedFigure> reported_figures() {
  std::vector<ReportedFigure> figures{{"cycles", "/cycles"},
                                      {"seconds", "/seconds"},
                                      {"estimate_cycles", "/estimate/cycles"},
                                      {"flops", "/flops"},
                                      {"peak_tile_bytes", "/memory/peak_tile_bytes"}};
  for (const std::string_view state : hardware::tile_state_names) {
    figures.push_back({state, fmt::format("/tile_cycles/{}", state)});
  }
  // These keep their paths as names, since stored studies have columns such as `joules`.
  figures.push_back({"energy.joules", "/energy/joules"});
  figures.push_back({"energy.watts", "/energy/watts"});
  figures.push_back({"area.mm2", "/area/mm2"});
  return figures;
}

Words result_columns() {
  Words names{"status", "reason"};
  std::ranges::transform(reported_figures(), std::back_inserter(names), &ReportedFigure::column);
  return names;
}

Count Study::size() const {
  Count points = 1;
  for (const SweepAxis& axis : axes) {
    points *= std::ssize(axis.choices);
  }
  return points;
}

std::vector<const Formula*> Study::goal_formulas() const {
  std::vector<const Formula*> formulas;
  if (objective) {
    formulas.push_back(&objective->formula);
  }
  for (const Constraint& constraint : constraints) {
    formulas.insert(formulas.end(), {&constraint.left, &constraint.right});
  }
  return formulas;
}

std::vector<Count> Study::choices_of(Count index) const {
  std::vector<Count> choices(axes.size());
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    choices[axis] = index % std::ssize(axes[axis].choices);
    index /= std::ssize(axes[axis].choices);
  }
  return choices;
}

Point Study::point(std::span<const Count> choices) const {
  Point point;
  point.add(common);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    point.add(axes[axis].choices[choices[axis]]);
  }
  return point;
}

Study read_study(const std::filesystem::path& file, Count most_points) {
  const input::Setting document = input::read_yaml(file, {});
  const input::Field root(document, "");
  if (root.is_map() && root.find("ops")) {
    root.refuse("this is a workload, not a study",
                "use tilesim run, or write a study that names it under 'workload'");
  }
  input::check_version(root);
  root.allow_only({"version", workload_key, machine_key, "sweep", "columns", "measurements",
                   "tolerance", "own_estimate", "minimize", "maximize", "subject_to"});
  Study study{file};
  for (const std::string_view key : {workload_key, machine_key}) {
    if (const std::optional<input::Field> field = root.find(key)) {
      study.common.push_back({std::string(key), field->setting()});
    }
  }
  for (const input::Field& axis : root.entries_under("sweep")) {
    add_axis(study, axis, most_points);
  }
  if (std::ranges::none_of(study.axes, always_gives_workload)) {
    root.require(workload_key, "name a workload's file here, or in every point of one axis");
  }
  for (const input::Field& column : root.entries_under("columns")) {
    study.columns.push_back(read_column(column, study));
  }
  study.objective = read_objective(root);
  if (const std::optional<input::Field> constraints = root.find("subject_to")) {
    study.constraints = read_constraints(*constraints);
  }
  if (const std::optional<input::Field> estimate = root.find("own_estimate")) {
    study.own_estimate = read_formula(*estimate);
  }
  if (const std::optional<input::Field> tolerance = root.find("tolerance")) {
    read_tolerances(*tolerance, study);
  }
  if (const std::optional<input::Field> measurements = root.find("measurements")) {
    study.provenance = read_provenance(*measurements);
  }
  return study;
}

}  // namespace tilesim::study
