#pragma once

#include <filesystem>
#include <string>

#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// Parses one YAML document. Aliases and `<<` are expanded; repeated keys and input past the
/// limits are refused. If `origin` has line 0, the text is no file's and its lines are not kept.
Setting parse_yaml(const std::string& text, Origin origin = {});

/// Reads a YAML file. If it cannot be opened, the error points to `named_at`.
Setting read_yaml(const std::filesystem::path& path, const Origin& named_at);

/// A workload's text, with a line for each tensor and op.
std::string to_yaml(const Setting& document);

/// Text as a YAML scalar, in quotes if a reader of YAML 1.1 or 1.2 might take it for anything else.
std::string yaml_text(const std::string& text);

/// Refuses a document whose `version` is not one that this program reads.
void check_version(const Field& document);

}  // namespace tilesim::input
