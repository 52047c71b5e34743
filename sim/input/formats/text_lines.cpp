#include "sim/input/formats/text_lines.hpp"

#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "sim/input/formats/files.hpp"

namespace tilesim::input {
namespace {

/// A word for a message, escaped and cut short, since it may come from a binary file.
std::string quoted(std::string_view word) {
  constexpr std::size_t most_letters = 20;
  return fmt::format("{:?}", word.substr(0, most_letters));
}

}  // namespace

TextLines::TextLines(const std::filesystem::path& path, const Origin& named_at)
    : m_file(open_input(path, named_at)), m_origin(Origin::of(path.string())) {}

bool TextLines::next() {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (!std::getline(m_file, m_line)) {
    m_line.clear();
    return false;
  }
  if (++m_origin.line == 1 && m_line.starts_with(byte_order_mark)) {
    m_line.erase(0, byte_order_mark.size());
  }
  m_line.erase(m_line.find_last_not_of('\r') + 1);
  if (m_line.find('\0') != std::string::npos || m_line.find('\r') != std::string::npos) {
    refuse("this is not plain text with the usual line ends",
           "unpack it if it is compressed, and save it as UTF-8");
  }
  return true;
}

const Words& TextLines::words(std::string_view separators) {
  const auto separates = [&](char letter) {
    return letter == ' ' || letter == '\t' || separators.find(letter) != std::string::npos;
  };
  m_words.clear();
  for (auto end = m_line.begin(); end != m_line.end();) {
    const auto begin = std::find_if_not(end, m_line.end(), separates);
    end = std::find_if(begin, m_line.end(), separates);
    if (begin != end) {
      m_words.emplace_back(begin, end);
    }
  }
  return m_words;
}

Count TextLines::integer(std::string_view word, std::string_view what, Count least,
                         Count most) const {
  Count value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc{} || end != word.end()) {
    refuse(fmt::format("{} is {}, which is not a whole number", what, quoted(word)),
           "write digits alone");
  }
  if (value < least || value > most) {
    refuse(fmt::format("{} is {}", what, value),
           fmt::format("it must be from {} to {}", with_commas(least), with_commas(most)));
  }
  return value;
}

float TextLines::number(std::string_view word) const {
  double value = 0;
  const auto [end, error] =
      std::from_chars(word.begin() + (word.starts_with('+') ? 1 : 0), word.end(), value);
  if (error != std::errc{} || end != word.end() ||
      std::isinf(static_cast<float>(value)) != std::isinf(value)) {
    refuse(fmt::format("{} is not a number that a float can hold", quoted(word)),
           "write one such as 2, -.5 or 1e-3");
  }
  return static_cast<float>(value);
}

void TextLines::refuse(const std::string& problem, const std::string& remedy) const {
  throw InputError(m_origin, problem, remedy);
}

}  // namespace tilesim::input
