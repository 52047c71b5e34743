#include "sim/report/progress.hpp"

#include <fmt/chrono.h>

#include "models/core/wording.hpp"

namespace tilesim::report {

std::string progress_text(Count done, Count total, std::chrono::duration<double> elapsed,
                          std::string_view noun) {
  constexpr Count width = 30;
  std::string bar;
  for (Count cell = 0; cell < width; ++cell) {
    bar += cell * total < done * width ? "█" : "░";
  }
  std::string text = fmt::format("{}  {} of {}", bar, with_commas(done), counted(total, noun));
  if (done == 0) {
    return text;
  }
  const auto left = std::chrono::ceil<std::chrono::seconds>(elapsed * (total - done) / done);
  const auto hours = std::chrono::floor<std::chrono::hours>(left).count();
  return fmt::format("{}, {}{:%M:%S} left", text, hours > 0 ? fmt::format("{}:", hours) : "", left);
}

ProgressBar::ProgressBar(std::ostream* terminal, Count total, std::string_view noun)
    : m_terminal(terminal), m_total(total), m_noun(noun) {}

void ProgressBar::show(Count done) {
  draw(progress_text(done, m_total, std::chrono::steady_clock::now() - m_start, m_noun));
}

void ProgressBar::draw(const std::string& line) {
  constexpr const char* clear_line = "\r\x1b[K";
  if (m_terminal != nullptr && line != m_line) {
    *m_terminal << clear_line + line << std::flush;
    m_line = line;
  }
}

}  // namespace tilesim::report
