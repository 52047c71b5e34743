#pragma once

#include "models/core/wording.hpp"
#include "sim/report/json.hpp"

namespace tilesim::report {

/// A self-contained HTML page, with the data and the scripts of `sim/report/web` that draw them.
/// The scripts put a user's text only into text nodes, so it is never run as markup.
std::string page_of(const Json& data, const Words& scripts);

}  // namespace tilesim::report
