#pragma once

#include "sim/report/json.hpp"

namespace tilesim::study {

/// A validation's document, for a terminal.
std::string validation_text(const report::Json& document);

/// A suite's document, for a terminal.
std::string suite_text(const report::Json& document);

}  // namespace tilesim::study
