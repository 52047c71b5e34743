#include "sim/report/figures.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "models/core/wording.hpp"

namespace tilesim::report {
namespace {

std::string three_figures(double value) {
  constexpr double three_digits = 99.95;
  constexpr double two_digits = 9.995;
  const int decimals = (value < three_digits ? 1 : 0) + (value < two_digits ? 1 : 0);
  return fmt::format("{:.{}f}", value, decimals);
}

}  // namespace

std::string percent_text(Count part, Count whole, int decimals) {
  return fmt::format("{:.{}f}%", percent * ratio(part, whole), decimals);
}

std::string in_words(std::string_view key) {
  std::string words(key);
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string size_text(Bytes bytes) {
  constexpr double step = 1024;
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto value = static_cast<double>(bytes.count());
  std::size_t unit = 0;
  for (; value >= step; ++unit) {
    value /= step;
  }
  const bool whole = value == std::floor(value);
  return fmt::format("{} {}", whole ? fmt::format("{}", value) : three_figures(value),
                     units.at(unit));
}

std::string si_text(double value, std::string_view unit) {
  constexpr double step = 1000;
  constexpr double rounds_up = 999.5;
  constexpr double nano = 1e-9;
  constexpr std::array prefixes{"n", "µ", "m", "", "k", "M", "G", "T", "P"};
  if (value == 0) {
    return fmt::format("0 {}", unit);
  }
  // Nobody counts in kiloseconds.
  if (unit == "s" && value >= rounds_up) {
    return with_commas(std::llround(value)) + " s";
  }
  value /= nano;
  std::size_t prefix = 0;
  for (; value >= rounds_up && prefix + 1 < prefixes.size(); ++prefix) {
    value /= step;
  }
  return fmt::format("{} {}{}", three_figures(value), prefixes.at(prefix), unit);
}

std::string signed_text(Count number) {
  return (number > 0 ? "+" : "") + with_commas(number);
}

std::string figure_text(double value) {
  constexpr double four_digits = 999.95;
  constexpr double exact = 1e18;
  const bool is_whole = std::abs(value) >= four_digits && std::abs(value) < exact;
  return is_whole ? with_commas(std::llround(value)) : fmt::format("{:.4g}", value);
}

std::string change_text(double share) {
  return fmt::format("{:+.1f}%", percent * share);
}

bool starts_character(char byte) {
  constexpr unsigned continuation_mask = 0xc0;
  constexpr unsigned continuation = 0x80;
  return (static_cast<unsigned char>(byte) & continuation_mask) != continuation;
}

std::string printable(std::string_view text, std::size_t width) {
  const bool too_long =
      static_cast<std::size_t>(std::ranges::count_if(text, starts_character)) > width;
  std::string shown;
  std::size_t characters = 0;
  for (const char byte : text) {
    if (too_long && starts_character(byte) && ++characters == width) {
      return shown + "…";
    }
    shown += std::iscntrl(static_cast<unsigned char>(byte)) != 0 ? '?' : byte;
  }
  return shown;
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 ||
           std::string_view("_-./=").find(byte) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) {
    return text;
  }
  return "'" + boost::algorithm::replace_all_copy(text, "'", "'\\''") + "'";
}

}  // namespace tilesim::report
