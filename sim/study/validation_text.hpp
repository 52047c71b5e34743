#pragma once

#include "sim/report/json.hpp"

namespace tilesim {

/// A validation's document, for a terminal.
std::string validation_text(const Json& document);

/// A suite's document, for a terminal.
std::string suite_text(const Json& document);

}  // namespace tilesim
