#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>

#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// The prefix of paths to workloads that are compiled into the program.
inline constexpr std::string_view builtin_prefix = "builtin:";

/// Opens a file for reading bytes. A failure is blamed on `origin`, where the file was named.
std::ifstream open_input(const std::filesystem::path& path, const Origin& origin);

/// Reads a whole text file, and refuses one that is past the size limit.
std::string read_text(const std::filesystem::path& path, const Origin& named_at);

/// Sets a callback that is given the path of each input file before this process opens it.
void watch_inputs(std::function<void(const std::filesystem::path&)> watcher);

/// The path that a field gives: relative to its file, or to the working directory under `--set`.
std::filesystem::path path_in(const Field& field);

/// Compares extensions without regard to case. `extension` includes its dot.
bool has_extension(const std::filesystem::path& path, std::string_view extension);

}  // namespace tilesim::input
