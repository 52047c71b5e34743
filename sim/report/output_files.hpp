#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace tilesim::report {

/// Makes a folder and those above it. Throws an InputError if it cannot be written in.
void prepare_folder(const std::filesystem::path& folder);

/// Writes a file atomically, by writing beside it and renaming.
void write_whole(const std::filesystem::path& path, std::string_view content);

/// A new folder, which is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return m_path; }

 private:
  std::filesystem::path m_path;
};

/// NAME.npy, with `_` for each character but letters, digits, `.`, `-` and `_`.
std::string dump_file_name(std::string_view output);

/// Refuses outputs that would be dumped to one file.
void check_dump_names(std::span<const std::string> outputs);

}  // namespace tilesim::report
