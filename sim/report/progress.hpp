#pragma once

#include <chrono>
#include <ostream>
#include <string>

#include "models/core/count.hpp"

namespace tilesim::report {

/// A line such as "██████░░░░  12 of 20 points, 1:05 left". The time left assumes the pace so far.
std::string progress_text(Count done, Count total, std::chrono::duration<double> elapsed,
                          std::string_view noun = "point");

/// A progress line that is redrawn in place on a terminal, and erased at the end.
class ProgressBar {
 public:
  /// Without a terminal it draws nothing.
  ProgressBar(std::ostream* terminal, Count total, std::string_view noun = "point");
  ~ProgressBar() { draw(""); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(Count done);
  void draw(const std::string& line);

 private:
  std::ostream* m_terminal;
  Count m_total;
  std::string_view m_noun;
  std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
  std::string m_line;
};

}  // namespace tilesim::report
