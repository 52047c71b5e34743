#include "tests/support/scratch.hpp"

#include <cstdlib>
#include <fstream>

#include "models/core/errors.hpp"

namespace tilesim {

Scratch::Scratch() {
  std::string name = (std::filesystem::temp_directory_path() / "tilesim-XXXXXX").string();
  ensure(mkdtemp(name.data()) != nullptr, "cannot make a temporary folder");
  m_folder = name;
}

std::string Scratch::write(const std::string& name, const std::string& content) const {
  std::filesystem::create_directories((m_folder / name).parent_path());
  std::ofstream(m_folder / name, std::ios::binary) << content;
  return path(name);
}

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace tilesim
