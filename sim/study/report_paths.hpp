#pragma once

#include "sim/report/json.hpp"

/// A path into a report is dotted. In a list, an item goes by its name or its position.
namespace tilesim {

/// None if there is no number there.
std::optional<double> figure_at(const Json& report, std::string_view path);

/// Given a report that has no plans or phases yet: what would mend a path, if it can lead to no
/// number in the whole one.
std::optional<std::string> path_remedy(const Json& blank, std::string_view path);

}  // namespace tilesim
