#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>

#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// Begins the path of a workload that the program carries.
inline constexpr std::string_view builtin_prefix = "builtin:";

/// Opens a file for reading bytes. A failure is blamed on `origin`, where the file was named.
std::ifstream open_input(const std::filesystem::path& path, const Origin& origin);

/// All of a YAML or CSV file, within their limit.
std::string read_text(const std::filesystem::path& path, const Origin& named_at);

/// From now on, this process tells the watcher of each input before opening it.
void watch_inputs(std::function<void(const std::filesystem::path&)> watcher);

/// The path that a field gives: relative to its file, or to the working directory under `--set`.
std::filesystem::path path_in(const Field& field);

/// In either case. `extension` has its dot.
bool has_extension(const std::filesystem::path& path, std::string_view extension);

}  // namespace tilesim::input
