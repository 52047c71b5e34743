#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sim/run/result.hpp"

namespace tilesim::report {

using Json = nlohmann::ordered_json;

/// The document that `report.json` holds.
Json report_document(const run::Result& result);

/// The value at a path such as `tile.memory`, which is created if it is missing.
Json& at_dotted_path(Json& object, std::string_view path);

/// JSON as text, indented or on one line. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& json);
std::string json_line(const Json& json);

}  // namespace tilesim::report
