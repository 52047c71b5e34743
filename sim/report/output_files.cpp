#include "sim/report/output_files.hpp"

#include <cerrno>
#include <fstream>
#include <map>

#include <fmt/core.h>
#include <unistd.h>

#include "models/core/errors.hpp"
#include "sim/report/figures.hpp"

namespace tilesim {
namespace {

[[noreturn]] void refuse_path(const std::filesystem::path& path, const std::error_code& error) {
  throw InputError(Origin::of(path.string()), fmt::format("cannot write: {}", error.message()),
                   "choose a folder that can be written and has room");
}

std::error_code last_system_error() {
  return {errno, std::generic_category()};
}

}  // namespace

void prepare_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error || access(folder.c_str(), W_OK) != 0) {
    refuse_path(folder, error ? error : last_system_error());
  }
}

void write_whole(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path partial = path.parent_path() / fmt::format(".tilesim-{}", getpid());
  std::ofstream file(partial, std::ios::binary);
  file.write(content.data(), std::ssize(content));
  file.close();
  std::error_code error = file ? std::error_code() : last_system_error();
  if (file) {
    std::filesystem::rename(partial, path, error);
  }
  if (!file || error) {
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    refuse_path(path, error);
  }
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "tilesim-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    refuse_path(name, last_system_error());
  }
  m_path = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(m_path, ignored);
}

std::string dump_file_name(std::string_view output) {
  std::string name;
  for (const char byte : output) {
    const bool plain =
        std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '.' || byte == '-';
    if (starts_character(byte)) {
      name += plain ? byte : '_';
    }
  }
  return name + ".npy";
}

void check_dump_names(std::span<const std::string> outputs) {
  std::map<std::string, std::string_view> taken;
  for (const std::string& name : outputs) {
    if (const auto [first, is_new] = taken.try_emplace(dump_file_name(name), name); !is_new) {
      throw InputError(fmt::format("outputs '{}' and '{}' would both be dumped as {}",
                                   first->second, name, first->first),
                       "rename one");
    }
  }
}

}  // namespace tilesim
