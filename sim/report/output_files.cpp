#include "sim/report/output_files.hpp"

#include <cerrno>
#include <map>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "models/core/errors.hpp"
#include "sim/report/figures.hpp"

namespace tilesim::report {
namespace {

[[noreturn]] void refuse_path(const std::filesystem::path& path, const std::error_code& error) {
  throw InputError(Origin::of(path.string()), fmt::format("cannot write: {}", error.message()),
                   "choose a folder that can be written and has room");
}

std::error_code last_system_error() {
  return {errno, std::generic_category()};
}

bool write_all(int file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(file, content.data(), content.size());
    if (written < 0) {
      return false;
    }
    content.remove_prefix(written);
  }
  return true;
}

/// Writes an unnamed file and names it once it is complete, so that even a kill leaves no partial
/// file. NFS has no unnamed files, so there it is named from the start.
std::error_code write_draft(const std::filesystem::path& draft, std::string_view content) {
  const std::filesystem::path folder = draft.parent_path() / ".";
  unlink(draft.c_str());
  const int nameless = open(folder.c_str(), O_TMPFILE | O_WRONLY, DEFFILEMODE);
  const int file = nameless >= 0 ? nameless : creat(draft.c_str(), DEFFILEMODE);
  if (file < 0) {
    return last_system_error();
  }
  bool is_whole = write_all(file, content);
  if (is_whole && file == nameless) {
    const std::string handle = fmt::format("/proc/self/fd/{}", file);
    is_whole = linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }
  const std::error_code error = is_whole ? std::error_code() : last_system_error();
  return close(file) == 0 ? error : last_system_error();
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
  const std::filesystem::path draft = path.parent_path() / fmt::format(".tilesim-{}", getpid());
  std::error_code error = write_draft(draft, content);
  if (!error) {
    std::filesystem::rename(draft, path, error);
  }
  if (error) {
    unlink(draft.c_str());
    refuse_path(path, error);
  }
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "tilesim-XXXXXX";
  if (error) {
    refuse_path("TMPDIR", error);
  }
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

}  // namespace tilesim::report
