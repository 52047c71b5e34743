#pragma once

#include <filesystem>

#include "sim/input/arithmetic.hpp"
#include "sim/study/axes.hpp"
#include "sim/study/point.hpp"
#include "sim/study/provenance.hpp"

namespace tilesim::study {

struct Column {
  std::string name;
  Origin origin;
  std::string text;
  input::Arithmetic formula;
};

/// A workload, and the ways in which it is varied. Its points are made as they are asked for.
struct Study {
  std::filesystem::path file;
  Choice common{};  ///< The workload and the machine, unless an axis gives them.
  std::vector<SweepAxis> axes{};
  std::vector<std::string> keys{};  ///< The keys that the axes set, in order of first appearance.
  std::vector<Column> columns{};
  Provenance provenance{};
  std::map<std::string, double> tolerances{};  ///< By measured path, or one for all under "".

  Count size() const;

  /// By axis, the choice that a point makes. The last axis runs fastest.
  std::vector<Count> choices_of(Count index) const;

  Point point(std::span<const Count> choices) const;
  Point point(Count index) const { return point(choices_of(index)); }
};

/// Reads the file and its tables. It does not look into the workloads.
Study read_study(const std::filesystem::path& file);

/// A figure of the report that every study's table has.
struct ReportedFigure {
  std::string_view column;
  std::string json_pointer;
};
std::vector<ReportedFigure> reported_figures();

/// The columns of every study's table, after its swept keys.
Words result_columns();

}  // namespace tilesim::study
