#include "sim/input/formats/files.hpp"

#include <array>
#include <cerrno>
#include <map>
#include <system_error>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "models/core/limits.hpp"

namespace tilesim::input {
namespace {

std::function<void(const std::filesystem::path&)> input_watcher;

std::string builtin_text(std::string_view path, const Origin& named_at) {
  static const std::map<std::string_view, std::string_view> files{
#include "builtin_workloads.inc"
  };
  const auto found = files.find(path.substr(builtin_prefix.size()));
  if (found == files.end()) {
    throw InputError(named_at, fmt::format("the program carries no file '{}'", path),
                     "check its name in workloads/language_model");
  }
  return std::string(found->second);
}

}  // namespace

void watch_inputs(std::function<void(const std::filesystem::path&)> watcher) {
  input_watcher = std::move(watcher);
}

std::ifstream open_input(const std::filesystem::path& path, const Origin& origin) {
  if (input_watcher) {
    input_watcher(path);
  }
  std::ifstream file(path, std::ios::binary);
  std::error_code error(errno, std::generic_category());
  if (file && std::filesystem::is_directory(path, error)) {
    throw InputError(origin, fmt::format("cannot read '{}': it is a folder", path.string()),
                     "name a file in it, such as a model's config.json or .onnx file");
  }
  if (!file) {
    throw InputError(origin, fmt::format("cannot read '{}': {}", path.string(), error.message()),
                     "check the path");
  }
  return file;
}

std::string read_text(const std::filesystem::path& path, const Origin& named_at) {
  if (path.native().starts_with(builtin_prefix)) {
    return builtin_text(path.native(), named_at);
  }
  std::ifstream file = open_input(path, named_at);
  std::string text;
  std::array<char, BUFSIZ> chunk{};
  while (file.read(chunk.data(), chunk.size()).gcount() > 0) {
    text.append(chunk.data(), file.gcount());
    if (std::ssize(text) > limits::text_file_bytes) {
      throw InputError(Origin::of(path.string()),
                       fmt::format("the file is past the size limit of {}",
                                   counted(limits::text_file_bytes, "byte")),
                       "check that it is the file that you meant");
    }
  }
  return text;
}

bool has_extension(const std::filesystem::path& path, std::string_view extension) {
  return boost::iequals(path.extension().string(), extension);
}

std::filesystem::path path_in(const Field& field) {
  const Origin& origin = field.origin();
  if (origin.line == 0 || field.text().starts_with(builtin_prefix)) {
    return field.text();
  }
  return std::filesystem::path(*origin.file).parent_path() / field.text();
}

}  // namespace tilesim::input
