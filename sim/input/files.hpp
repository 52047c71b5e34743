#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "models/settings/field.hpp"

namespace tilesim {

/// Opens a file for reading bytes. A failure is blamed on `origin`, where the file was named.
std::ifstream open_input(const std::filesystem::path& path, const Origin& origin);

/// The path that a field gives: relative to its file, or to the working directory under `--set`.
std::filesystem::path path_in(const Field& field);

}  // namespace tilesim
