#pragma once

#include <filesystem>
#include <string>

#include "sim/report/output_files.hpp"
#include "tests/support/namespaces.hpp"

namespace tilesim {

/// A temporary folder that is removed with all that it holds.
class Scratch {
 public:
  std::string path(const std::string& name) const { return (m_folder.path() / name).string(); }
  /// Returns the path.
  std::string write(const std::string& name, const std::string& content) const;

 private:
  TemporaryFolder m_folder;
};

std::string read_file(const std::filesystem::path& path);

inline std::string project_file(const std::string& name) {
  return TILESIM_SOURCE_DIR "/" + name;
}

}  // namespace tilesim
