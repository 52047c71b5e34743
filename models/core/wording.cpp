#include "models/core/wording.hpp"

#include <algorithm>
#include <numeric>

#include <boost/algorithm/string/compare.hpp>
#include <fmt/format.h>

namespace tilesim {
namespace {

constexpr std::size_t most_listed_choices = 20;
constexpr std::size_t most_compared_letters = 64;

/// The edit distance between two words, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const boost::algorithm::is_iequal is_same;
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i <= b.size(); ++i) {
      const std::size_t replaced = diagonal + (is_same(letter, b[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string with_commas(Count number) {
  return fmt::format("{}{}", number < 0 ? "-" : "", fmt::group_digits(std::abs(number)));
}

std::string counted(Count number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string bracketed(std::span<const Count> numbers) {
  return fmt::format("[{}]", fmt::join(numbers, ", "));
}

std::string suggestion(std::string_view word, const Words& valid) {
  if (valid.empty()) {
    return "there is none to choose from";
  }
  const std::string_view start = word.substr(0, most_compared_letters);
  const std::string_view nearest = *std::ranges::min_element(
      valid, {}, [&](std::string_view choice) { return edit_distance(start, choice); });
  // It counts as a typo if at most half of its letters are wrong.
  const bool is_typo = 2 * edit_distance(start, nearest) <= start.size();
  if (!is_typo) {
    return valid.size() > most_listed_choices
               ? fmt::format("the nearest of the {} choices is '{}'", valid.size(), nearest)
               : fmt::format("use one of: {}", fmt::join(valid, ", "));
  }
  if (valid.size() == 1 || valid.size() > most_listed_choices) {
    return fmt::format("did you mean '{}'?", nearest);
  }
  return fmt::format("did you mean '{}'? The choices are {}", nearest, fmt::join(valid, ", "));
}

}  // namespace tilesim
