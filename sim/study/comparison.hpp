#pragma once

#include <filesystem>

#include "sim/report/json.hpp"

namespace tilesim::study {

/// What changed from one report to another. A path is a `report.json`, or its folder. If either is
/// only a plan, estimates are compared. docs/studies.md defines the keys.
report::Json compare_reports(const std::filesystem::path& a, const std::filesystem::path& b);

/// A comparison, for a terminal.
std::string comparison_text(const report::Json& comparison);

}  // namespace tilesim::study
