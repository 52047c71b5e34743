#pragma once

#include <filesystem>
#include <string>

namespace tilesim {

/// A temporary folder that is removed with all that it holds.
class Scratch {
 public:
  Scratch();
  ~Scratch() { std::filesystem::remove_all(m_folder); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string path(const std::string& name) const { return (m_folder / name).string(); }
  /// Returns the path.
  std::string write(const std::string& name, const std::string& content) const;

 private:
  std::filesystem::path m_folder;
};

std::string read_file(const std::filesystem::path& path);

inline std::string project_file(const std::string& name) {
  return TILESIM_SOURCE_DIR "/" + name;
}

}  // namespace tilesim
