#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sim/run/result.hpp"

namespace tilesim::report {

using Json = nlohmann::ordered_json;

/// The document that `report.json` holds.
Json report_document(const run::Result& result);

/// The JSON pointer for a path such as `tile.memory`.
Json::json_pointer pointer_to(std::string_view dotted_path);

/// JSON as text, indented or on one line. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& json);
std::string json_line(const Json& json);

}  // namespace tilesim::report
