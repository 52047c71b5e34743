#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/count.hpp"

namespace tilesim {

using Words = std::vector<std::string_view>;

/// Writes 1234567 as "1,234,567".
std::string with_commas(Count number);

/// A number with its noun, such as "1 tile" or "1,472 tiles".
std::string counted(Count number, std::string_view noun);

/// A list such as "[4, 5]".
std::string bracketed(std::span<const Count> numbers);

/// A hint for a word that is not in `valid`: the closest match, and the other choices if they are
/// few.
std::string suggestion(std::string_view word, const Words& valid);

}  // namespace tilesim
