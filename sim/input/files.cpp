#include "sim/input/files.hpp"

#include <cerrno>
#include <system_error>

#include <fmt/core.h>

namespace tilesim {

std::ifstream open_input(const std::filesystem::path& path, const Origin& origin) {
  std::ifstream file(path, std::ios::binary);
  std::error_code error(errno, std::generic_category());
  if (file && std::filesystem::is_directory(path, error)) {
    error = std::make_error_code(std::errc::is_a_directory);
    file.setstate(std::ios::failbit);
  }
  if (!file) {
    throw InputError(origin, fmt::format("cannot read '{}': {}", path.string(), error.message()),
                     "check the path");
  }
  return file;
}

std::filesystem::path path_in(const Field& field) {
  const Origin& origin = field.origin();
  if (origin.line == 0) {
    return field.text();
  }
  return std::filesystem::path(*origin.file).parent_path() / field.text();
}

}  // namespace tilesim
