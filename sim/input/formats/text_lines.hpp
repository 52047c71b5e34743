#pragma once

#include <filesystem>
#include <fstream>

#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// Reads a text file of numbers line by line. Its errors name the file and the line.
class TextLines {
 public:
  TextLines(const std::filesystem::path& path, const Origin& named_at);

  /// Moves to the next line, and returns whether there is one.
  bool next();
  /// The current line, split at spaces, tabs and any of `separators`.
  const Words& words(std::string_view separators = {});

  Count integer(std::string_view word, std::string_view what, Count least, Count most) const;
  float number(std::string_view word) const;

  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy) const;

 private:
  std::ifstream m_file;
  Origin m_origin;
  std::string m_line;
  Words m_words;
};

}  // namespace tilesim::input
