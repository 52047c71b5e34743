#pragma once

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
