#pragma once

#include "sim/report/json.hpp"

namespace tilesim {

/// One HTML file that needs no other. It holds the data, and the scripts of `sim/report/web` that
/// draw them, which put a user's text only into text nodes.
std::string page_of(const Json& data, const Words& scripts);

}  // namespace tilesim
