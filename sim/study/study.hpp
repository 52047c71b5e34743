#pragma once

#include <filesystem>

#include "models/core/limits.hpp"
#include "sim/study/axes.hpp"
#include "sim/study/formulas.hpp"
#include "sim/study/point.hpp"
#include "sim/study/provenance.hpp"

namespace tilesim::study {

/// A workload, and the ways in which it is varied. Its points are made as they are asked for.
struct Study {
  std::filesystem::path file;
  Choice common{};  ///< The workload and the machine, unless an axis gives them.
  std::vector<SweepAxis> axes{};
  std::vector<std::string> keys{};  ///< The keys that the axes set, in order of first appearance.
  std::vector<Formula> columns{};
  std::optional<Objective> objective{};
  std::vector<Constraint> constraints{};
  std::optional<Formula> own_estimate{};  ///< The user's cost model, in cycles.
  Provenance provenance{};
  /// The largest mean absolute error allowed, by measured path. The key "" applies to all.
  std::map<std::string, double> tolerances{};

  Count size() const;
  /// The formulas that steer a search: the objective, and both sides of each constraint.
  std::vector<const Formula*> goal_formulas() const;

  /// The choice that a point makes on each axis. The last axis varies fastest.
  std::vector<Count> choices_of(Count index) const;

  Point point(std::span<const Count> choices) const;
  Point point(Count index) const { return point(choices_of(index)); }
};

/// The most points in a searched study. A search never lists them, so this only keeps their numbers
/// exact in JSON.
inline constexpr Count most_searched_points = 1'000'000'000'000'000;

/// Reads a study and its CSV tables. It does not load the workloads.
Study read_study(const std::filesystem::path& file, Count most_points = limits::study_points);

/// A figure of the report that every study's table has.
struct ReportedFigure {
  std::string_view column;
  std::string json_pointer;
};
std::vector<ReportedFigure> reported_figures();

/// The columns of every study's table, after its swept keys.
Words result_columns();

}  // namespace tilesim::study
