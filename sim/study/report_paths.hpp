#pragma once

#include "sim/report/json.hpp"

/// Paths into a report. A path is dotted, and selects a list's item by its name or its position.
namespace tilesim::study {

/// The number at a path, if there is one.
std::optional<double> figure_at(const report::Json& report, std::string_view path);

/// Checks a path before any run, against a report with no plans or phases yet. Returns a suggested
/// fix if the path could never lead to a number.
std::optional<std::string> path_remedy(const report::Json& blank, std::string_view path);

/// "area" or "energy", if a path's figure comes from that model, which a machine may lack.
/// Otherwise it is empty.
std::string_view optional_model_of(std::string_view path);

}  // namespace tilesim::study
