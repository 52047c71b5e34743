#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "models/core/units.hpp"

/// Formatting of numbers and names for people.
namespace tilesim::report {

inline constexpr double percent = 100;

/// part / whole, or 0 if the whole is 0.
inline double ratio(Count part, Count whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// The first `most` items, or all of them if there are fewer.
template <class Items>
auto at_most(std::size_t most, const Items& items) {
  return std::span(items).first(std::min(items.size(), most));
}

/// part / whole as a percentage, as in "41.5%".
std::string percent_text(Count part, Count whole, int decimals = 1);

/// A key as words, with spaces for its underscores.
std::string in_words(std::string_view key);

/// A size in binary units, as in "864 B" or "12.3 KiB".
std::string size_text(Bytes bytes);

/// Three figures and an SI prefix: "9.28 µs", "1.33 GHz".
std::string si_text(double value, std::string_view unit);

/// A number with its sign, as in "+412", "-7" or "0".
std::string signed_text(Count number);

/// A whole number with commas, and any other to four figures.
std::string figure_text(double value);

/// A share as "+4.1%".
std::string change_text(double share);

/// Whether a byte starts a UTF-8 character.
bool starts_character(char byte);

/// A user's text with its control characters replaced, and cut to `width` characters.
std::string printable(std::string_view text, std::size_t width = std::string::npos);

/// Text that a shell reads back as one word. It is quoted only if it must be.
std::string shell_word(const std::string& text);

}  // namespace tilesim::report
