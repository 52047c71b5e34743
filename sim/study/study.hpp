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
  std::map<std::string, double> tolerances{};  ///< By measured path, or one for all under "".

  Count size() const;

  /// By axis, the choice that a point makes. The last axis runs fastest.
  std::vector<Count> choices_of(Count index) const;

  Point point(std::span<const Count> choices) const;
  Point point(Count index) const { return point(choices_of(index)); }
};

/// A search lists no points, so its limit only keeps their numbers exact in JSON.
inline constexpr Count most_searched_points = 1'000'000'000'000'000;

/// Reads the file and its tables. It does not look into the workloads.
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
